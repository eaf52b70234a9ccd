package io.keylock.spring.idempotent;

import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.MethodKeys;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** What makes two calls of one method the same request: who calls, and with what. */
final class Fingerprints {
    private static final boolean SECURITY =
            isPresent("org.springframework.security.core.context.SecurityContextHolder");
    private static final boolean SERVLET = isPresent("jakarta.servlet.http.HttpServletRequest")
            && isPresent("org.springframework.web.context.request.RequestContextHolder");

    /** With Spring Security, a bean of one of these means that a caller may be known only to a Reactor context. */
    private static final List<String> REACTIVE_ENTRIES = List.of(
            "org.springframework.web.server.WebHandler",
            "org.springframework.security.web.server.WebFilterChainProxy",
            "org.springframework.security.rsocket.core.PayloadSocketAcceptorInterceptor",
            "org.springframework.security.rsocket.core.SecuritySocketAcceptorInterceptor");

    private final Declaration declaration;
    private final @Nullable MethodKeys expression;
    private final boolean[] isCaller;
    private final SingletonSupplier<Boolean> reactive;

    Fingerprints(Declaration declaration, @Nullable MethodKeys expression, ListableBeanFactory beans) {
        this.reactive = SingletonSupplier.of(() -> hasReactiveSecurity(beans));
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

    /** Reactive security keeps the caller in the Reactor context, which a method that returns a value cannot read. */
    void requireVisibleCaller() {
        if (reactive.obtain() && !takesCaller()) {
            throw declaration.refused(
                    "cannot see its caller under WebFlux or RSocket with Spring Security, so it could replay one user's answer to another",
                    "Give it a Principal or @AuthenticationPrincipal parameter that is not a Mono."
                            + " Pass null where there is no user, as in a message listener.");
        }
    }

    private static boolean hasReactiveSecurity(ListableBeanFactory beans) {
        return SECURITY
                && REACTIVE_ENTRIES.stream()
                        .filter(Fingerprints::isPresent)
                        .map(name -> ClassUtils.resolveClassName(name, Fingerprints.class.getClassLoader()))
                        .anyMatch(type ->
                                BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length
                                        > 0);
    }

    private boolean takesCaller() {
        Class<?>[] types = declaration.method().getParameterTypes();
        for (int i = 0; i < types.length; i++) {
            if (Principal.class.isAssignableFrom(types[i])
                    || (isCaller[i]
                            && ReactiveAdapterRegistry.getSharedInstance().getAdapter(types[i]) == null)) {
                return true;
            }
        }
        return false;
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
            if (isCaller[i] ? (caller == null || reactive.obtain()) : argument instanceof Principal) {
                // Under WebFlux or RSocket, only an argument shows the caller, whatever the thread has.
                callers.add(argument instanceof Principal principal ? identityOf(principal) : argument);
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

    private static @Nullable Object identityOf(Principal principal) {
        return SECURITY ? Security.identityOf(principal) : principal.getName();
    }

    static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, Fingerprints.class.getClassLoader());
    }

    private static final class Security {
        static @Nullable Object caller() {
            Authentication caller = SecurityContextHolder.getContext().getAuthentication();
            return caller == null ? null : identityOf(caller);
        }

        static @Nullable Object identityOf(Principal given) {
            if (!(given instanceof Authentication caller)) {
                return given.getName();
            }
            if (caller instanceof AnonymousAuthenticationToken) {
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
