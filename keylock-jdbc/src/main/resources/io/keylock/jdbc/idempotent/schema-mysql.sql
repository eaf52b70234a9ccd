-- KeyLock's idempotent claims, format 1, for MySQL and MariaDB.
-- The key must be the primary key: in a secondary unique index, a duplicate would block other keys.
CREATE TABLE IF NOT EXISTS keylock_idempotency (
  key_digest         CHAR(32) CHARACTER SET ascii NOT NULL PRIMARY KEY,
  fingerprint_digest CHAR(32) CHARACTER SET ascii NOT NULL,
  claimant           BIGINT NULL,
  result             MEDIUMBLOB NULL,
  created_at         BIGINT NOT NULL,
  INDEX keylock_idempotency_age (created_at)
) ENGINE = InnoDB;
