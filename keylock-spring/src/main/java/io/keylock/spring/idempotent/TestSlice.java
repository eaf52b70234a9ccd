package io.keylock.spring.idempotent;

import io.keylock.jdbc.idempotent.IdempotentSection;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** A bean that marks one of Boot's test slices. No application has it. */
public final class TestSlice {

    /** Such a slice has nowhere to claim. Claims in memory would outlive a test, and answer the next one's requests. */
    static boolean hasNoDatabase(ListableBeanFactory beans) {
        return has(beans, TestSlice.class) && !has(beans, DataSource.class) && !has(beans, IdempotentSection.class);
    }

    private static boolean has(ListableBeanFactory beans, Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type).length > 0;
    }
}
