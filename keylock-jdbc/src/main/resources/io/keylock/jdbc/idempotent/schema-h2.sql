-- KeyLock's idempotent claims, format 1, for H2 in any mode.
CREATE TABLE IF NOT EXISTS keylock_idempotency (
  key_digest         CHAR(32) NOT NULL PRIMARY KEY,
  fingerprint_digest CHAR(32) NOT NULL,
  claimant           BIGINT NULL,
  result             VARBINARY(16777215) NULL,
  created_at         BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS keylock_idempotency_age ON keylock_idempotency (created_at);
