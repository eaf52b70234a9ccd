-- When KeyLock's periodic work may start again, format 1, for PostgreSQL.
CREATE TABLE IF NOT EXISTS keylock_interval (
  key_digest VARCHAR(32) COLLATE "C" NOT NULL PRIMARY KEY,
  not_before BIGINT NOT NULL
);
