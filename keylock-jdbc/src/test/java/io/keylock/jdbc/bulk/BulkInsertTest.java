package io.keylock.jdbc.bulk;

import java.util.UUID;

class BulkInsertTest extends BulkInsertContract {
    BulkInsertTest() {
        pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID() + ";MODE=MySQL");
    }
}
