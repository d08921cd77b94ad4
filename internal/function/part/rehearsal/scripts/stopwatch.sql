-- Coder applies all migrations in one transaction, and inserts a row into schema_migrations after each. So the age of
-- that transaction at the last insert is how long the migration took. check.sh reads it.

CREATE SCHEMA rehearsal;
CREATE TABLE rehearsal.laps (elapsed interval);

CREATE FUNCTION rehearsal.lap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO rehearsal.laps VALUES (clock_timestamp() - transaction_timestamp());
  RETURN NULL;
END
$$;

SELECT 'CREATE TRIGGER lap AFTER INSERT ON schema_migrations EXECUTE FUNCTION rehearsal.lap()'
WHERE to_regclass('schema_migrations') IS NOT NULL
\gexec

-- Without statistics, the planner would choose other plans than it does for the original.
ANALYZE;
