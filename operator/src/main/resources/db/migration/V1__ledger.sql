-- Times are milliseconds since 1970. Every row that belongs to an Org names it.

-- The active operator raises the value at start, and every write checks it.
create table epoch (
    value     bigint  not null,
    -- The number of the last batch that it wrote, which settles a commit that got no answer.
    batch     bigint  not null,
    -- Set by a restore, until someone resumes the release.
    suspended integer not null
);
insert into epoch (value, batch, suspended) values (0, 0, 0);

-- Which Org resource owns the data kept under a name.
create table orgs (
    org          text primary key,
    uid          text   not null,
    namespace    text   not null,
    stored_bytes bigint not null
);

-- The latest createdAt ever accepted under a name, in RFC 3339 form.
create table manifests (
    org        text not null,
    name       text not null,
    created_at text not null,
    primary key (org, name)
);

create table runs (
    id              text primary key,
    org             text   not null,
    namespace       text   not null,
    name            text   not null,
    manifest        text   not null,
    spec_hash       text   not null,
    requested_by    text,
    idempotency_key text,
    created_at      bigint not null,
    phase           text   not null,
    reason          text,
    message         text,
    started_at      bigint,
    finished_at     bigint,
    paused_ms       bigint not null,
    -- Unique, so that no pod serves two runs.
    pod_uid         text unique,
    runner_hash     text,
    claim           text,
    operation_count bigint not null,
    artifact_count  bigint not null,
    chain_length    bigint not null,
    chain_head      text   not null,
    unique (org, idempotency_key)
);
create index runs_by_name on runs (org, name, created_at);
create index runs_by_time on runs (org, created_at);
create index runs_by_phase on runs (org, phase, created_at);
create index runs_by_manifest on runs (org, manifest, created_at);
create index runs_by_runner on runs (org, runner_hash, created_at) where runner_hash is not null;
create index runs_by_reason on runs (org, reason, created_at) where reason is not null;
create index runs_unfinished on runs (id) where finished_at is null;

create table entries (
    run_id   text   not null,
    sequence bigint not null,
    org      text   not null,
    body     text   not null,
    primary key (run_id, sequence)
);

create table operations (
    run_id        text   not null,
    id            text   not null,
    org           text   not null,
    -- The entry that recorded the request.
    sequence      bigint not null,
    digest        text   not null,
    -- The envelope, kept only until there is a result.
    request       text,
    grant_uid     text,
    waiting_since bigint,
    -- The number on its capability. Once set, it may have run.
    dispatch      bigint,
    summary       text,
    result        text,
    primary key (run_id, id)
);
create unique index operations_in_order on operations (run_id, sequence);

create table artifacts (
    run_id   text   not null,
    sequence bigint not null,
    org      text   not null,
    kind     text   not null,
    hash     text   not null,
    body     text   not null,
    primary key (run_id, sequence)
);
create index artifacts_by_hash on artifacts (org, hash);

create table blobs (
    org       text   not null,
    hash      text   not null,
    size      bigint not null,
    stored_at bigint not null,
    -- A denial report is kept here, so that it is recorded even when artifacts have no room.
    content   text,
    primary key (org, hash)
);
create index blobs_by_age on blobs (org, stored_at, hash);
create index denial_reports on blobs (org, stored_at) where content is not null;

create table grant_uses (
    grant_uid text primary key,
    org       text   not null,
    uses      bigint not null
);

-- The entries that hold a person's decision.
create table approvals (
    run_id   text   not null,
    sequence bigint not null,
    org      text   not null,
    body     text   not null,
    primary key (run_id, sequence)
);

-- An Org's chain. A link without a run is a tombstone.
create table receipts (
    org       text   not null,
    sequence  bigint not null,
    run_id    text unique,
    signed_at bigint not null,
    hash      text   not null,
    envelope  text   not null,
    primary key (org, sequence)
);

-- The last link that a tombstone stands for.
create table removals (
    org      text primary key,
    sequence bigint not null,
    hash     text   not null
);
