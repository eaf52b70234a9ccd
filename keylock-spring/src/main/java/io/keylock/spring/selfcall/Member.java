package io.keylock.spring.selfcall;

/** A method as a class file names it. */
record Member(String owner, String name, String descriptor) {}
