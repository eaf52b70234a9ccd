package io.keylock.spring.idempotent;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A copy of the application's mapper that reads no class name from JSON. */
interface Json {
    String write(Object value, Type type) throws IOException;

    @Nullable
    Object read(String json, Type type) throws IOException;
}
