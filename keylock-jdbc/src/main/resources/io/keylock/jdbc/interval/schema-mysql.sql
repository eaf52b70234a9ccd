-- When KeyLock's periodic work may start again, format 1, for MySQL and MariaDB.
CREATE TABLE IF NOT EXISTS keylock_interval (
  key_digest CHAR(32) CHARACTER SET ascii NOT NULL PRIMARY KEY,
  not_before BIGINT NOT NULL
) ENGINE = InnoDB;
