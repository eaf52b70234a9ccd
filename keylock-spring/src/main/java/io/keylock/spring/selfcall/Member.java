package io.keylock.spring.selfcall;

import java.lang.reflect.Method;
import org.springframework.asm.Type;

/** A method as a class file names it. */
record Member(String owner, String name, String descriptor) {
    static Member of(Method method) {
        return new Member(
                Type.getInternalName(method.getDeclaringClass()), method.getName(), Type.getMethodDescriptor(method));
    }
}
