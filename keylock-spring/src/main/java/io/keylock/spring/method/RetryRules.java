package io.keylock.spring.method;

import io.keylock.jdbc.DeadlockRetry;
import io.keylock.spring.KeyLocked;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.channels.Channel;
import java.nio.file.DirectoryStream;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.InputStreamResource;

/** Whether, and how often, a locked method runs again. */
final class RetryRules {
    /** The default of {@link KeyLocked#maxAttempts}. Not 0 or -1, which a user may write to mean "never" or "no end". */
    private static final int UNSET = Integer.MIN_VALUE;

    private static final int DEFAULT_ATTEMPTS = 3;

    /** What an attempt uses up or writes to, and no rollback restores. */
    private static final List<Class<?>> ONE_SHOT = List.of(
            InputStream.class,
            OutputStream.class,
            Readable.class,
            Writer.class,
            DataInput.class,
            DataOutput.class,
            Channel.class,
            Buffer.class,
            BaseStream.class,
            Iterator.class,
            Spliterator.class,
            Enumeration.class,
            DirectoryStream.class,
            ResultSet.class,
            InputStreamResource.class);

    private final DeadlockRetry retry;
    private final boolean repeatsBody;

    RetryRules(Declaration declaration) {
        KeyLocked attributes = declaration.attributes();
        boolean counted = attributes.maxAttempts() != UNSET;
        int attempts = counted ? attributes.maxAttempts() : DEFAULT_ATTEMPTS;
        if (attempts < 1) {
            throw declaration.refused("has maxAttempts = " + attempts, "Give 1 for no retry, or more for some.");
        }
        this.repeatsBody = attempts > 1 && (counted || attributes.retryFor().length > 0 || attributes.repeatable());
        if (repeatsBody) {
            requireReusableParameters(declaration);
        }
        this.retry = DeadlockRetry.builder()
                .maxAttempts(attempts)
                .retryFor(attributes.retryFor())
                .repeatable(attributes.repeatable())
                .build();
    }

    boolean repeatsBody() {
        return repeatsBody;
    }

    DeadlockRetry retry() {
        return retry;
    }

    /** Whether a body that has started may run again. A parameter's type may have hidden a one-shot argument. */
    boolean repeatsBodyWith(@Nullable Object[] arguments) {
        return repeatsBody
                && Arrays.stream(arguments)
                        .map(Contents::unwrap)
                        .noneMatch(argument -> argument != null && isOneShot(argument.getClass()));
    }

    private static void requireReusableParameters(Declaration declaration) {
        Method method = declaration.method();
        for (int i = 0; i < method.getParameterCount(); i++) {
            for (Class<?> type : Contents.of(ResolvableType.forMethodParameter(method, i, declaration.beanClass()))) {
                if (isOneShot(type)) {
                    throw declaration.refused(
                            "asks for retry, but a second attempt would find the " + type.getSimpleName()
                                    + " in its parameter " + (i + 1) + " already used",
                            "Pass what can be used again, such as a byte[], a List or a Supplier, or remove"
                                    + " maxAttempts, retryFor and repeatable.");
                }
            }
        }
    }

    private static boolean isOneShot(Class<?> type) {
        return ONE_SHOT.stream().anyMatch(oneShot -> oneShot.isAssignableFrom(type));
    }
}
