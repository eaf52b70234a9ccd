-- KeyLock's idempotent claims, format 1, for PostgreSQL.
CREATE TABLE IF NOT EXISTS keylock_idempotency (
  key_digest         VARCHAR(32) COLLATE "C" NOT NULL PRIMARY KEY,
  fingerprint_digest VARCHAR(32) COLLATE "C" NOT NULL,
  claimant           BIGINT NULL,
  result             BYTEA NULL,
  created_at         BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS keylock_idempotency_age ON keylock_idempotency (created_at);
