package io.keylock.spring.boot;

import io.keylock.KeyLockSetupException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;

/** Has Boot print a refused start as a description and an action, in place of a stack trace. */
final class SetupFailureAnalyzer extends AbstractFailureAnalyzer<KeyLockSetupException> implements Ordered {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, KeyLockSetupException refusal) {
        // No stack trace is printed, so this is the only place for a driver's own reason.
        Throwable cause = NestedExceptionUtils.getRootCause(refusal);
        return new FailureAnalysis(
                refusal.description() + (cause == null ? "" : String.format("%n%nCaused by: %s", cause)),
                refusal.action(),
                refusal);
    }

    /** Before Boot's analyzers of the causes, which would not say that the failure is KeyLock's. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1_000;
    }
}
