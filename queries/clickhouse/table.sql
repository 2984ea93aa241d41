-- The table for the output of `mcp-attrib calls --json`, and the view that the queries read
-- Fields without a column, such as arguments and error text, are dropped on loading.
CREATE TABLE IF NOT EXISTS loaded_calls (
  id String,
  ts DateTime64(3, 'UTC') CODEC(Delta, ZSTD),
  server_name LowCardinality(String),
  tool_name LowCardinality(String),
  outcome LowCardinality(String),
  duration_ms Nullable(Float64) CODEC(ZSTD),
  result_bytes Nullable(UInt64) CODEC(ZSTD),
  client LowCardinality(String),
  project LowCardinality(String),
  session String,
  conversation String,
  store LowCardinality(String),
  origin LowCardinality(String),
  sources Array(LowCardinality(String)),
  verdict LowCardinality(String),
  meant_server LowCardinality(Nullable(String)),
  rivals Array(LowCardinality(String)),
  collides_with Array(LowCardinality(String)),
  is_write Bool,
  -- The deciding evidence comes first. Its messages quote arguments, so they have no place here.
  evidence Array(Tuple(kind LowCardinality(String), verdict LowCardinality(String))),
  -- A transcript's call may later get a better time, so only a wire call's time is part of its identity.
  fixed_ts DateTime('UTC') MATERIALIZED if(origin = 'transcript', 0, toUnixTimestamp(ts)) CODEC(Delta, ZSTD),
  loaded_at DateTime64(6, 'UTC') DEFAULT now64(6)
)
-- A call that is loaded again replaces itself, so a later label takes effect.
ENGINE = ReplacingMergeTree(loaded_at)
PARTITION BY toYYYYMM(fixed_ts)
ORDER BY (fixed_ts, id);

-- Replacing happens in the background. FINAL makes the figures right before it has.
CREATE OR REPLACE VIEW calls AS
SELECT *, toDate(ts, timezone()) AS day,
  toString(outcome) IN ('error', 'soft_error', 'unanswered') AS failed
FROM loaded_calls FINAL
WHERE ts >= {since:DateTime64(3, 'UTC')} AND ts < {until:DateTime64(3, 'UTC')}
  AND (fixed_ts = 0 OR fixed_ts >= toStartOfSecond({since:DateTime64(3, 'UTC')})
    AND fixed_ts < {until:DateTime64(3, 'UTC')});
