package io.keylock.spring.idempotent;

import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.MethodKeys;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** What makes two calls of one method the same request: who calls, and with what. */
final class Fingerprints {
    private static final boolean SECURITY =
            isPresent("org.springframework.security.core.context.SecurityContextHolder");
    private static final boolean SERVLET = isPresent("jakarta.servlet.http.HttpServletRequest")
            && isPresent("org.springframework.web.context.request.RequestContextHolder");

    private final Declaration declaration;
    private final @Nullable MethodKeys expression;
    private final boolean[] isCaller;

    Fingerprints(Declaration declaration, @Nullable MethodKeys expression) {
        this.declaration = declaration;
        this.expression = expression;
        this.isCaller = new boolean[declaration.method().getParameterCount()];
        for (Method method : List.of(declaration.method(), declaration.annotated())) {
            for (int i = 0; i < isCaller.length; i++) {
                isCaller[i] |= MergedAnnotations.from(method.getParameterAnnotations()[i]).stream()
                        .anyMatch(found ->
                                found.getType().getName().startsWith("org.springframework.security.core.annotation."));
            }
        }
    }

    String of(@Nullable Object target, @Nullable Object[] arguments) {
        Object caller = SECURITY ? Security.caller() : null;
        if (caller == null && SERVLET) {
            caller = Servlet.caller();
        }
        List<@Nullable Object> callers = new ArrayList<>();
        List<@Nullable Object> values = new ArrayList<>();
        callers.add(caller);
        for (int i = 0; i < arguments.length; i++) {
            Object argument = arguments[i];
            if (isCaller[i] ? caller == null : argument instanceof Principal) {
                // Under WebFlux, only an argument shows the caller.
                callers.add(argument instanceof Principal principal ? principal.getName() : argument);
            } else if (!isCaller[i] && !ValueDigest.isFrameworkObject(argument)) {
                values.add(argument);
            }
        }
        try {
            return ValueDigest.of(
                    Arrays.asList(callers, expression == null ? values : expression.valueOf(target, arguments)));
        } catch (ValueDigest.Opaque opaque) {
            throw new IllegalArgumentException(
                    declaration.subject() + " did not run, because its fingerprint has " + opaque.getMessage()
                            + ". Say what makes two requests the same, with fingerprint = \"...\".",
                    opaque);
        }
    }

    static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, Fingerprints.class.getClassLoader());
    }

    private static final class Security {
        static @Nullable Object caller() {
            Authentication caller = SecurityContextHolder.getContext().getAuthentication();
            if (caller == null || caller instanceof AnonymousAuthenticationToken) {
                return null;
            }
            // For a principal of the application's own, the name is only its toString, which may be an address or hide
            // its id.
            Object principal = caller.getPrincipal();
            boolean unnamed = principal != null
                    && !(principal instanceof UserDetails)
                    && principal.toString().equals(caller.getName());
            return unnamed ? principal : caller.getName();
        }
    }

    private static final class Servlet {
        static @Nullable Object caller() {
            Principal principal =
                    RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                            ? current.getRequest().getUserPrincipal()
                            : null;
            return principal == null ? null : principal.getName();
        }
    }
}
