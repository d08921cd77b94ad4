-- Coder starts workers that no setting turns off. This takes out of the copy whatever they would act on.

-- No trigger is to take these edits for those of a user.
SET session_replication_role = replica;

-- A statement runs only if its table exists, since tables come with Coder's versions.
SELECT statement FROM (VALUES
  -- Coder would dial the replicas that serve, and the workspace proxies.
  ('replicas', 'DELETE FROM replicas'),
  ('workspace_proxies', $$UPDATE workspace_proxies SET url = ''$$),
  -- With a licence it would publish usage, and start prebuilds.
  ('licenses', 'DELETE FROM licenses'),
  ('usage_events', 'UPDATE usage_events SET published_at = now() WHERE published_at IS NULL'),
  -- If it remembers that telemetry was on, it sends one last report to say that it is off.
  ('telemetry_items', 'DELETE FROM telemetry_items'),
  -- It would push to browsers, go on with chats at their model's provider, and ask Git hosts about their branches.
  ('webpush_subscriptions', 'DELETE FROM webpush_subscriptions'),
  ('chats', $$UPDATE chats SET status = 'waiting' WHERE status <> 'waiting'$$),
  ('chat_diff_statuses', 'DELETE FROM chat_diff_statuses')
) AS edits (name, statement)
WHERE to_regclass(name) IS NOT NULL
\gexec

-- A refresh token often works only once, so to use one here would sign its owner out of the real Coder. The rows
-- stay, since a migration may fail on them. A token with a key ID would be taken for an encrypted one.
SELECT format('UPDATE %I SET %I = %s', table_name, column_name, CASE WHEN column_name LIKE '%key_id' THEN 'NULL' ELSE '''''' END)
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND data_type = 'text'
  AND column_name ~ '(^|_)(access|refresh)_token(_key_id)?$'
\gexec
