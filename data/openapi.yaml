# Served as /api/v1/openapi.json. The tests check real replies against it, and the dashboard takes its types from it.
openapi: "3.1.0"
info:
  title: Shakedown
  version: "1"
  description: >-
    Times are UTC. Non-finite numbers are the strings "nan", "inf" and "-inf". Later releases add keys and routes, and
    remove none. On loopback, reading needs no token; elsewhere it needs the token or the cookie of /api/v1/session.
security: [{}, {token: []}, {session: []}]

paths:
  /api/v1/overview:
    get:
      summary: How each job stands on the main branch
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs:
    get:
      summary: The runs, newest first
      parameters:
        - {name: before, in: query, description: The `next` of the last page, schema: {$ref: "#/components/schemas/Id"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Runs"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{run}:
    get:
      summary: A run, with its jobs in brief
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}:
    get:
      summary: A job in full
      parameters: [{$ref: "#/components/parameters/job"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/inspection:
    get:
      summary: What `shakedown inspect` says of a finished job's programs and profile
      parameters: [{$ref: "#/components/parameters/job"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Inspection"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/log:
    get:
      summary: Up to 64 KiB or 1,000 lines of a host's log
      description: Its end, unless one of `line`, `around`, `before` and `from` is given. To follow it, pass `next` as `from`.
      parameters:
        - {$ref: "#/components/parameters/job"}
        - {$ref: "#/components/parameters/attempt"}
        - {$ref: "#/components/parameters/host"}
        - {$ref: "#/components/parameters/path"}
        - {name: line, in: query, description: Around this line, schema: {$ref: "#/components/schemas/Id"}}
        - {name: around, in: query, description: Around this offset, schema: {$ref: "#/components/schemas/Count"}}
        - {name: before, in: query, description: Up to this offset, schema: {$ref: "#/components/schemas/Count"}}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/number"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/LogWindow"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/log/search:
    get:
      summary: The lines of a host's log that hold a text
      description: Stops after 200 lines or 64 MiB. Unless `at_end` is set, pass `next` as `from` to go on.
      parameters:
        - {$ref: "#/components/parameters/job"}
        - {$ref: "#/components/parameters/attempt"}
        - {$ref: "#/components/parameters/host"}
        - {$ref: "#/components/parameters/path"}
        - {name: text, in: query, required: true, description: Matches in either case and across colour codes, schema: {type: string}}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/number"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/LogWindow"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/files:
    get:
      summary: The entries of a folder of the job
      parameters:
        - {$ref: "#/components/parameters/job"}
        - {name: folder, in: query, description: Relative to the job's folder, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Folder"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/file:
    get:
      summary: A file of the job, always as a download
      description: No link is followed. A Range header is honoured.
      parameters:
        - {$ref: "#/components/parameters/job"}
        - {name: path, in: query, required: true, description: Relative to the job's folder, schema: {type: string}}
      responses:
        "200": {description: The file, content: {application/octet-stream: {}}}
        "206": {description: The range, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/history:
    get:
      summary: One metric of a job, over its last 1,000 runs on the main branch
      parameters:
        - {name: job, in: query, required: true, description: The job's name, schema: {type: string}}
        - {name: metric, in: query, description: The first of `metrics` by default, schema: {type: string}}
        - {name: hardware, in: query, description: One of `all_hardware`; the first by default, schema: {type: string}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/diff:
    get:
      summary: Two finished jobs compared
      parameters:
        - {name: before, in: query, required: true, schema: {$ref: "#/components/schemas/Id"}}
        - {name: after, in: query, required: true, schema: {$ref: "#/components/schemas/Id"}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Diff"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/targets:
    get:
      summary: How each target has served
      parameters: [{$ref: "#/components/parameters/days"}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Targets"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/targets/{target}:
    get:
      summary: One target, by day and by machine
      parameters:
        - {name: target, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/days"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Target"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/schedules:
    get:
      summary: The suite in force, its schedules, and what became of their last turns
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Schedules"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/session:
    get:
      summary: Whether the request came with the cookie
      security: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: object, required: [signed_in], properties: {signed_in: {type: boolean}}}
    delete:
      summary: Takes the cookie away
      security: []
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}}
    post:
      summary: Checks the token, and sets a cookie that allows reading
      security: [{token: []}]
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{run}/rerun:
    post:
      summary: Runs again what did not pass
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                all: {type: boolean, description: Those that passed too}
                dry_run: {$ref: "#/components/schemas/DryRun"}
      responses:
        "200": {description: What would run, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/rerun:
    post:
      summary: Runs a job again, in a new run
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/job"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {dry_run: {$ref: "#/components/schemas/DryRun"}}}}}}
      responses:
        "200": {description: What would run, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{run}/cancel:
    post:
      summary: Stops a run
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {by: {type: string}}}}}}
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Cancelling"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/cancel:
    post:
      summary: Stops a job
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/job"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {by: {type: string}}}}}}
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Cancelling"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/accept:
    post:
      summary: Makes a job's regression the new level
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/job"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string}
                metrics: {type: array, items: {type: string}, minItems: 1, description: All that regressed by default}
                by: {type: string}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/accept/undo:
    post:
      summary: Takes an acceptance back
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/job"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                acceptance: {type: [integer, "null"], description: The job's latest by default}
                by: {type: string}
      responses:
        "200": {description: What was undone, content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/approve:
    post:
      summary: Approves the differences of a job's comparison
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/job"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [by, reason], properties: {by: {type: string}, reason: {type: string}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/shared/baselines:
    post:
      summary: What `run --server` needs to judge these jobs; the token for uploads is enough
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [series], properties: {series: {type: array, items: {type: string}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: object, required: [series, runs]}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/shared/runs:
    post:
      summary: Takes a finished run from `run --server`; the token for uploads is enough
      security: [{token: []}]
      requestBody: {required: true, content: {application/zip: {}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: object, required: [run, jobs, in_history]}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{job}/bisect:
    post:
      summary: Starts a search for the change that broke a job
      description: The answer goes into the job's `bisections`, and in a sentence into its `history`.
      security: [{token: []}]
      parameters: [{$ref: "#/components/parameters/job"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                good: {type: integer, description: The job's last good run by default}
                metric: {type: string}
                budget: {type: string, description: Trials or host-hours, examples: ["20", 6h]}
      responses:
        "200":
          description: Nothing differs between the two jobs
          content: {application/json: {schema: {type: object, required: [run], properties: {run: {type: "null"}}}}}
        "202": {description: Started, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/schedules/run:
    post:
      summary: Runs a schedule's jobs now
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string}}}
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/suite/run:
    post:
      summary: Runs jobs of the suite at the branch's newest commit
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [jobs]
              properties:
                jobs: {type: array, items: {type: string}, minItems: 1, description: Their names}
                dry_run: {$ref: "#/components/schemas/DryRun"}
      responses:
        "200": {description: What would run, content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Started"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/suite/refresh:
    post:
      summary: Looks at the suite's branch now
      security: [{token: []}]
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Nothing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /webhooks/github:
    post:
      summary: Takes GitHub's events
      security: [{signature: []}]
      responses:
        "200":
          description: What was done with it
          content:
            application/json:
              schema: {type: object, required: [result], properties: {result: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/openapi.json:
    get:
      summary: This description
      security: []
      responses:
        "200": {description: OK, content: {application/json: {schema: {type: object}}}}
  /badge.svg:
    get:
      summary: How the chosen jobs stand on the main branch, as a badge
      parameters:
        - {name: job, in: query, schema: {type: string}}
        - {name: test, in: query, schema: {type: string}}
        - {name: stack, in: query, schema: {type: string}}
        - {name: target, in: query, schema: {type: string}}
        - {name: owner, in: query, schema: {type: string}}
        - {name: tag, in: query, schema: {type: string}}
        - {name: label, in: query, description: The text of the left half, schema: {type: string}}
      responses:
        "200": {description: OK, content: {image/svg+xml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      summary: Whether the server can do its work
      security: []
      responses:
        "200": {description: It can, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: It cannot, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /metrics:
    get:
      summary: Prometheus metrics
      responses:
        "200": {description: OK, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: shakedown-ID, description: ID differs from token to token}
    signature: {type: apiKey, in: header, name: X-Hub-Signature-256}
  parameters:
    run: {name: run, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}
    job: {name: job, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}
    attempt: {name: attempt, in: query, description: The last by default, schema: {$ref: "#/components/schemas/Id"}}
    host: {name: host, in: query, schema: {type: integer, minimum: 0, default: 0}}
    path: {name: path, in: query, description: "Another file of the job, in place of a host's log", schema: {type: string}}
    from: {name: from, in: query, description: From this offset, schema: {$ref: "#/components/schemas/Count"}}
    number: {name: number, in: query, description: The number of the line at the offset if it is known, schema: {$ref: "#/components/schemas/Id"}}
    days: {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 366, default: 30}}
  responses:
    Error:
      description: >-
        400 bad input, 401 no token or a wrong one, 403 another site or Host, 404 no such thing, 409 not in that state,
        413 too large
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}

  schemas:
    Id: {type: integer, minimum: 1}
    MaybeId: {type: [integer, "null"], minimum: 1}
    Count: {type: integer, minimum: 0}
    Time: {type: string, format: date-time}
    MaybeTime: {type: [string, "null"], format: date-time}
    MaybeText: {type: [string, "null"]}
    Texts: {type: array, items: {type: string}}
    Number: {anyOf: [{type: number}, {enum: [nan, inf, -inf]}]}
    MaybeNumber: {anyOf: [{$ref: "#/components/schemas/Number"}, {type: "null"}]}
    Point: {description: A step and a value, type: array, items: {$ref: "#/components/schemas/Number"}, minItems: 2, maxItems: 2}
    State:
      description: >-
        The verdict, or `undecided` for a job that passed while its comparison is `unknown`, `quarantined` for a job that
        is not green in quarantine, `accepted` for a regression that became the new level, and `missed` for a turn of a
        schedule that did not run
      enum: [failed, regressed, infra, undecided, cancelled, skipped, unfinished, quarantined, accepted, passed, missed]
    Purpose: {enum: [main, pull-request, comparison, confirmation, trial, experiment, dropped, outdated, null]}
    RunState: {description: A run is cut off when its process is gone, enum: [running, finished, cut-off]}
    Sameness: {enum: [same, equivalent, different, unknown]}

    Approval:
      type: object
      required: [id, by, reason, time]
      properties:
        id: {type: string, description: Of the differences that it is bound to}
        by: {type: string}
        reason: {type: string}
        time: {$ref: "#/components/schemas/Time"}
    TimeUse:
      enum: [progress, queueing, start_up, compiling, saving, restoring, lost_steps, other]
    Goodput:
      description: Where the job's time went. Where its steps have no times, it has only `problem`
      type: object
      properties:
        problem: {type: string}
        share: {type: number}
        seconds: {type: number}
        parts: {type: object, additionalProperties: {type: number}}
        restarts: {type: integer}
        steps_lost: {type: integer}
        spans:
          type: array
          items:
            type: object
            required: [part, seconds]
            properties:
              part: {$ref: "#/components/schemas/TimeUse"}
              seconds: {type: number}
    Citation:
      type: object
      required: [file, line, text]
      properties:
        file: {type: string}
        line: {$ref: "#/components/schemas/Count"}
        text: {type: string}
    Failure:
      type: object
      required: [blame, cause, host, rank, hint, evidence]
      properties:
        blame: {enum: [none, infra, stack, workload, unknown]}
        cause: {type: string}
        host: {type: [integer, "null"]}
        role: {type: string, description: The host's in a job with roles}
        rank: {type: [integer, "null"]}
        hint: {type: string}
        evidence: {type: array, items: {$ref: "#/components/schemas/Citation"}}
    MaybeFailure: {anyOf: [{$ref: "#/components/schemas/Failure"}, {type: "null"}]}
    Change:
      type: object
      required: [kind, name, before, after]
      properties:
        kind: {enum: [env, package, commit, command, image, machine, hlo]}
        name: {type: string}
        before: {$ref: "#/components/schemas/MaybeText"}
        after: {$ref: "#/components/schemas/MaybeText"}
    Turn:
      description: One run of one job
      type: object
      required: [job, time, state]
      properties:
        job: {$ref: "#/components/schemas/MaybeId"}
        time: {$ref: "#/components/schemas/Time"}
        state: {$ref: "#/components/schemas/State"}
        commit: {type: [string, "null"], description: Its first ten digits}
    MaybeTurn: {anyOf: [{$ref: "#/components/schemas/Turn"}, {type: "null"}]}
    JobSummary:
      type: object
      required: [commit, dirty, behind, outdated,
                 id, run, name, series, test, stack, target, owner, tags, state, running, trouble, failure, reason,
                 doubt_count, changed, queue_seconds, run_seconds, label]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        run: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        series: {type: string, description: The name that its history goes by}
        test: {type: string}
        stack: {type: string}
        target: {type: string}
        owner: {$ref: "#/components/schemas/MaybeText"}
        tags: {$ref: "#/components/schemas/Texts"}
        state: {$ref: "#/components/schemas/State"}
        running: {type: boolean}
        trouble: {type: [string, "null"], description: The same for jobs that did not pass for the same reason}
        failure: {$ref: "#/components/schemas/MaybeFailure"}
        reason: {$ref: "#/components/schemas/MaybeText"}
        changed: {$ref: "#/components/schemas/Texts"}
        queue_seconds: {type: number}
        run_seconds: {type: number}
        label: {type: [string, "null"], description: What a side job is for}
        doubt_count: {type: integer}
        commit: {$ref: "#/components/schemas/MaybeText"}
        dirty: {type: boolean}
        behind: {$ref: "#/components/schemas/Behind"}
        outdated: {type: boolean, description: It is of the main branch and does not count for it}
        bisection: {$ref: "#/components/schemas/BisectionInBrief"}
        accepted_metrics: {$ref: "#/components/schemas/Texts"}
    Row:
      description: >-
        `job` is the latest to finish, except that a failure or a regression holds until a later job passes. Its `changed`
        is that of `since`, the first of the jobs in a row to end in this way. `not_good_since` may be earlier.
        `failed_rerun` is a later job that did not count, and at the commit of a pass broke or measured a regression that
        its confirming run never settled. At the commit of an accepted job, it is one that failed.
      type: object
      required: [job, time, recent, since, not_good_since, last_good, missed, retired, failed_rerun]
      properties:
        job: {$ref: "#/components/schemas/JobSummary"}
        time: {$ref: "#/components/schemas/Time"}
        recent: {type: array, items: {$ref: "#/components/schemas/Turn"}}
        since: {$ref: "#/components/schemas/MaybeTurn"}
        last_good: {$ref: "#/components/schemas/MaybeTurn"}
        not_good_since: {$ref: "#/components/schemas/MaybeTurn"}
        missed: {type: boolean, description: Its schedule's last turn did not run}
        retired: {type: boolean, description: The served suite no longer has it}
        failed_rerun: {$ref: "#/components/schemas/MaybeId"}
    Overview:
      type: object
      required: [time, main_commit, runs, never_ran, rows]
      properties:
        main_commit: {type: [string, "null"], description: The newest that the server has seen}
        time: {$ref: "#/components/schemas/Time"}
        runs: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        never_ran: {$ref: "#/components/schemas/Texts"}
        rows: {type: array, items: {$ref: "#/components/schemas/Row"}}
    RunSummary:
      type: object
      required: [run, state, outcome, purpose, origin, schedule, pull_request, rerun_of, bisected, started, ended,
                 commit, branch, dirty, jobs, compile_only]
      properties:
        run: {$ref: "#/components/schemas/Id"}
        state: {$ref: "#/components/schemas/RunState"}
        outcome: {enum: [passed, failed, undecided, unfinished, null]}
        purpose: {$ref: "#/components/schemas/Purpose"}
        compile_only: {type: boolean, description: Its jobs were compiled and not run}
        origin: {type: [string, "null"], description: What started it if not the command line}
        started_by: {$ref: "#/components/schemas/MaybeText"}
        schedule: {$ref: "#/components/schemas/MaybeText"}
        pull_request: {$ref: "#/components/schemas/MaybeText"}
        rerun_of: {$ref: "#/components/schemas/MaybeId"}
        bisected: {$ref: "#/components/schemas/MaybeId"}
        started: {$ref: "#/components/schemas/Time"}
        ended: {$ref: "#/components/schemas/MaybeTime"}
        commit: {$ref: "#/components/schemas/MaybeText"}
        branch: {$ref: "#/components/schemas/MaybeText"}
        dirty: {type: boolean}
        jobs: {description: How many have each state, type: object, additionalProperties: {$ref: "#/components/schemas/Count"}}
    Runs:
      type: object
      required: [runs, next]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        next: {$ref: "#/components/schemas/MaybeId"}
    Run:
      type: object
      required: [summary, vars, jobs, side_jobs, behind, bisections, publications]
      properties:
        publications:
          description: What became of each stack's tags, with the fields of `run --json` and a sentence
          type: array
          items:
            type: object
            required: [stack, state, text]
            additionalProperties: true
            properties:
              stack: {type: string}
              state: {enum: [waiting, published, held, overtaken, failed]}
              text: {type: string}
        behind: {$ref: "#/components/schemas/Behind"}
        bisections: {description: Newest first, type: array, items: {$ref: "#/components/schemas/Bisection"}}
        summary: {$ref: "#/components/schemas/RunSummary"}
        vars: {type: object, additionalProperties: {type: string}}
        jobs: {type: array, items: {$ref: "#/components/schemas/JobSummary"}}
        side_jobs: {type: array, items: {$ref: "#/components/schemas/JobSummary"}}

    Metric:
      type: object
      required: [value, count, baseline, text, baseline_text, shift, expected, finding, source, points]
      properties:
        value: {$ref: "#/components/schemas/Number"}
        count: {$ref: "#/components/schemas/Count"}
        baseline: {$ref: "#/components/schemas/MaybeNumber"}
        guessed: {type: boolean, description: Present if the generic reader found it}
        pattern: {type: string, description: What would pin a guessed metric in a suite}
        text: {type: string}
        baseline_text: {$ref: "#/components/schemas/MaybeText"}
        shift: {$ref: "#/components/schemas/MaybeText"}
        expected: {$ref: "#/components/schemas/MaybeText"}
        finding: {description: It broke a bound or was worse than its history allows, enum: [failed, regressed, null]}
        source:
          type: object
          required: [file, line]
          properties:
            file: {type: string}
            line: {$ref: "#/components/schemas/Count"}
        points: {description: At most 1000 and the peaks between them, type: array, items: {$ref: "#/components/schemas/Point"}}
    TestCase:
      type: object
      required: [name, outcome, seconds, message, newly_failing, flaky]
      properties:
        name: {type: string}
        outcome: {enum: [passed, failed, error, skipped]}
        seconds: {$ref: "#/components/schemas/Number"}
        message: {$ref: "#/components/schemas/MaybeText"}
        newly_failing: {type: boolean}
        flaky: {type: boolean}
    Attempt:
      type: object
      required: [number, started, ended, machines, failure]
      properties:
        number: {$ref: "#/components/schemas/Id"}
        started: {$ref: "#/components/schemas/MaybeTime"}
        ended: {$ref: "#/components/schemas/MaybeTime"}
        machines: {$ref: "#/components/schemas/Texts"}
        failure: {$ref: "#/components/schemas/MaybeFailure"}
        planned: {type: boolean, description: An interruption that the test asks for ended it}
    Interruption:
      type: object
      required: [number, attempt, host, how, time, step, landed, restored_step, resumed_step, text]
      properties:
        number: {$ref: "#/components/schemas/Id"}
        attempt: {$ref: "#/components/schemas/Id"}
        host: {$ref: "#/components/schemas/Count"}
        how: {type: string}
        time: {$ref: "#/components/schemas/Time"}
        step: {type: [integer, "null"]}
        landed: {type: boolean}
        restored_step: {type: [integer, "null"]}
        resumed_step: {type: [integer, "null"]}
        text: {type: string}
    RanOn:
      additionalProperties: true
      type: object
      required: [stack, target, accelerator, hosts, machines, env, changed_during_job, packages]
      properties:
        stack: {type: string}
        target: {type: string}
        accelerator: {$ref: "#/components/schemas/MaybeText"}
        hosts: {$ref: "#/components/schemas/Count"}
        machines: {$ref: "#/components/schemas/Texts"}
        env: {type: object, additionalProperties: {type: string}}
        changed_during_job: {type: array, items: {$ref: "#/components/schemas/Change"}}
        packages: {type: [object, "null"], additionalProperties: {type: string}}
    Comparison:
      description: What `shakedown diff --json` prints
      additionalProperties: true
      type: object
      required: [verdict, reason, changed, warnings]
      properties:
        verdict: {$ref: "#/components/schemas/Sameness"}
        reason: {$ref: "#/components/schemas/MaybeText"}
        why: {$ref: "#/components/schemas/MaybeText", description: What made it different}
        to_approve: {type: object, description: There if its differences can be approved, properties: {id: {type: string}}}
        approval: {$ref: "#/components/schemas/Approval"}
        changed: {type: array, items: {$ref: "#/components/schemas/Change"}}
        warnings: {$ref: "#/components/schemas/Texts"}
    Job:
      description: A job as `shakedown run --json` prints it, and more
      additionalProperties: true
      type: object
      required: [commit, dirty, behind, regressions, acceptances, bisections,
                 id, run, name, series, test, matrix, verdict, state, phase, run_state, time, purpose, label, parent,
                 needs, owner, tags, quarantined, quarantine, failure, reason, changed, diff, warnings, history, since,
                 last_good, recent, warmup, metrics, test_cases, attempts, attempt_log, queue_seconds, run_seconds,
                 ran_on, provenance, rerun, folder, has_files, has_programs, cited_files, doubts, new_lines]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        run: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        series: {type: string}
        test: {type: string}
        matrix: {type: object}
        verdict: {enum: [passed, failed, regressed, infra, skipped, cancelled, null]}
        state: {$ref: "#/components/schemas/State"}
        phase: {enum: [waiting, queued, running, reviewing, finished]}
        run_state: {$ref: "#/components/schemas/RunState"}
        time: {$ref: "#/components/schemas/Time"}
        purpose: {$ref: "#/components/schemas/Purpose"}
        compile_only: {type: boolean, description: It was compiled and not run}
        not_checked: {$ref: "#/components/schemas/Texts"}
        compiled_for:
          type: object
          required: [accelerator, chip, memory, hosts, slices]
          properties:
            accelerator: {$ref: "#/components/schemas/MaybeText"}
            chip: {$ref: "#/components/schemas/MaybeText"}
            memory: {type: [number, "null"], description: Of one chip}
            hosts: {$ref: "#/components/schemas/Count"}
            slices: {$ref: "#/components/schemas/Count"}
        estimate:
          description: A lower bound on the time of a step that was only compiled
          type: [object, "null"]
          required: [step_time, set_by]
          properties: {step_time: {type: number}, set_by: {type: string}}
        roles:
          type: array
          items:
            additionalProperties: true
            type: object
            required: [name, service, hosts, stack, accelerator]
            properties:
              name: {type: string}
              service: {type: boolean}
              hosts: {type: array, items: {$ref: "#/components/schemas/Count"}}
              stack: {type: string}
              accelerator: {$ref: "#/components/schemas/MaybeText"}
        label: {$ref: "#/components/schemas/MaybeText"}
        parent: {$ref: "#/components/schemas/MaybeId"}
        needs: {type: array, items: {$ref: "#/components/schemas/Id"}}
        owner: {$ref: "#/components/schemas/MaybeText"}
        tags: {$ref: "#/components/schemas/Texts"}
        quarantined: {type: boolean}
        quarantine: {type: [object, "null"], required: [reason, until], properties: {reason: {type: string}, until: {type: string}}}
        failure: {$ref: "#/components/schemas/MaybeFailure"}
        reason: {$ref: "#/components/schemas/MaybeText"}
        changed: {type: array, items: {$ref: "#/components/schemas/Change"}}
        new_lines: {type: array, items: {$ref: "#/components/schemas/Citation"}}
        goodput: {anyOf: [{$ref: "#/components/schemas/Goodput"}, {type: "null"}]}
        diff: {anyOf: [{$ref: "#/components/schemas/Comparison"}, {type: "null"}]}
        doubts:
          description: Each one's text is in `warnings` too
          type: array
          items:
            type: object
            required: [kind, text, file, line]
            properties:
              kind: {type: string}
              text: {type: string}
              file: {$ref: "#/components/schemas/MaybeText"}
              line: {type: [integer, "null"]}
        warnings: {$ref: "#/components/schemas/Texts"}
        history: {$ref: "#/components/schemas/Texts"}
        since: {$ref: "#/components/schemas/MaybeTurn"}
        last_good: {$ref: "#/components/schemas/MaybeTurn"}
        recent: {type: array, items: {$ref: "#/components/schemas/Turn"}}
        commit: {$ref: "#/components/schemas/MaybeText"}
        dirty: {type: boolean}
        behind: {$ref: "#/components/schemas/Behind"}
        regressions:
          type: array
          items: {type: object, required: [metric, accepted], properties: {metric: {type: string}, accepted: {type: boolean}}}
        acceptances: {description: Oldest first, type: array, items: {$ref: "#/components/schemas/Acceptance"}}
        bisections: {description: Newest first, type: array, items: {$ref: "#/components/schemas/Bisection"}}
        warmup: {$ref: "#/components/schemas/Count"}
        metrics: {type: object, additionalProperties: {$ref: "#/components/schemas/Metric"}}
        test_cases: {type: array, items: {$ref: "#/components/schemas/TestCase"}}
        attempts: {$ref: "#/components/schemas/Count"}
        attempt_log: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
        interruptions: {type: array, items: {$ref: "#/components/schemas/Interruption"}}
        fixtures:
          type: array
          items:
            type: object
            required: [name, exclusive, logs]
            properties:
              name: {type: string}
              exclusive: {type: boolean}
              logs:
                description: The output of its scripts; each file is in that attempt's folder.
                type: array
                items:
                  type: object
                  required: [attempt, file]
                  properties:
                    attempt: {$ref: "#/components/schemas/Count"}
                    file: {type: string}
        queue_seconds: {type: number}
        run_seconds: {type: number}
        ran_on: {$ref: "#/components/schemas/RanOn"}
        provenance:
          type: array
          items:
            type: object
            required: [label, lines, verbatim]
            properties:
              label: {type: string}
              lines: {$ref: "#/components/schemas/Texts"}
              verbatim: {type: boolean}
        rerun: {type: string}
        folder: {type: string}
        has_files: {type: boolean}
        has_programs: {type: boolean, description: It has something to inspect}
        cited_files:
          description: The `path` of each file that its evidence, doubts and metrics name, and that is still there
          type: object
          additionalProperties: {type: string}

    LogPlace:
      type: object
      required: [offset, number]
      properties:
        offset: {$ref: "#/components/schemas/Count"}
        number: {type: [integer, "null"], description: Unknown beyond 32 MiB unless the request tells it}
    LogLine:
      type: object
      required: [offset, number, text]
      properties:
        offset: {$ref: "#/components/schemas/Count"}
        number: {$ref: "#/components/schemas/MaybeId"}
        text: {type: string}
    LogWindow:
      description: A last line that has no newline yet is included, and `next` is then its start
      type: object
      required: [exists, is_text, size, start, next, at_end, lines]
      properties:
        exists: {type: boolean}
        is_text: {type: boolean}
        size: {$ref: "#/components/schemas/Count"}
        start: {$ref: "#/components/schemas/LogPlace"}
        next: {$ref: "#/components/schemas/LogPlace"}
        at_end: {type: boolean}
        lines: {type: array, items: {$ref: "#/components/schemas/LogLine"}}
    Folder:
      type: object
      required: [folder, complete, entries]
      properties:
        folder: {type: string}
        complete: {type: boolean, description: False if it has over 2000 entries}
        entries:
          type: array
          items:
            type: object
            required: [name, kind, size]
            properties:
              name: {type: string}
              kind: {enum: [folder, file, link, other]}
              size: {type: [integer, "null"]}

    History:
      type: object
      required: [job, series, metrics, better, points, changes, levels, gate, hardware, present_hardware, all_hardware, recent]
      properties:
        job: {type: string}
        series: {type: string, description: The metric}
        metrics: {$ref: "#/components/schemas/Texts"}
        better: {enum: [higher, lower, null]}
        hardware: {type: string, description: The hosts and accelerator of these runs}
        present_hardware: {type: string, description: Those of the job's latest run}
        all_hardware: {$ref: "#/components/schemas/Texts", description: All that have this metric; the latest first}
        recent: {description: The job's last runs whatever their verdicts, type: array, items: {$ref: "#/components/schemas/Turn"}}
        points:
          type: array
          items:
            type: object
            required: [index, value, time, job_id, commit, regressed, accepted]
            properties:
              index: {$ref: "#/components/schemas/Count"}
              value: {$ref: "#/components/schemas/Number"}
              time: {$ref: "#/components/schemas/MaybeTime"}
              job_id: {$ref: "#/components/schemas/MaybeId"}
              commit: {$ref: "#/components/schemas/MaybeText"}
              regressed: {type: boolean}
              accepted: {$ref: "#/components/schemas/MaybeText"}
        changes:
          type: array
          items:
            type: object
            required: [job, series, index, before, after]
            properties:
              job: {type: string}
              series: {type: string}
              index: {$ref: "#/components/schemas/Count"}
              before: {$ref: "#/components/schemas/Number"}
              after: {$ref: "#/components/schemas/Number"}
              until: {$ref: "#/components/schemas/Count", description: "Where a gradual change ended"}
              change: {$ref: "#/components/schemas/Number", description: As a share of the level before}
              better: {type: [boolean, "null"]}
              rank: {$ref: "#/components/schemas/Count", description: 1 for the largest change}
              job_id: {$ref: "#/components/schemas/Id"}
              time: {$ref: "#/components/schemas/Time"}
              commit: {type: string}
        levels:
          description: The median between two steps, and two robust standard deviations either side
          type: array
          items:
            type: object
            required: [first, last, value, low, high]
            properties:
              first: {$ref: "#/components/schemas/Count"}
              last: {$ref: "#/components/schemas/Count"}
              value: {$ref: "#/components/schemas/Number"}
              low: {$ref: "#/components/schemas/MaybeNumber"}
              high: {$ref: "#/components/schemas/MaybeNumber"}
        gate:
          description: What the next run is judged against
          type: [object, "null"]
          required: [baseline, limit, runs]
          properties:
            baseline: {$ref: "#/components/schemas/Number"}
            limit: {$ref: "#/components/schemas/Number"}
            runs: {$ref: "#/components/schemas/Count"}
    Diff:
      type: object
      required: [jobs, diff, sections, metrics]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/JobSummary"}}
        diff: {$ref: "#/components/schemas/Comparison"}
        sections: {type: array, items: {$ref: "#/components/schemas/DiffSection"}}
        metrics:
          description: Every metric of either job, those with a finding first
          type: array
          items:
            type: object
            required: [name, before, after, shift, finding]
            properties:
              name: {type: string}
              before: {$ref: "#/components/schemas/MaybeText"}
              after: {$ref: "#/components/schemas/MaybeText"}
              shift: {$ref: "#/components/schemas/MaybeText"}
              finding:
                description: Worse than after's history allows; 2% worse than before, which may be noise; or not in after
                enum: [regressed, worse, gone, null]
    Inspection:
      type: object
      required: [sections, warnings]
      properties:
        sections: {type: array, items: {$ref: "#/components/schemas/DiffSection"}}
        warnings: {$ref: "#/components/schemas/Texts"}
    ChartRules:
      type: array
      items: {type: object, required: [label, at], properties: {label: {type: string}, at: {type: number}}}
    DiffSection:
      description: A part of a comparison or an inspection, in words
      type: object
      required: [title, verdict, summary, notes, contrasts, tables, timelines, chart]
      properties:
        title: {type: string}
        verdict: {anyOf: [{$ref: "#/components/schemas/Sameness"}, {type: "null"}]}
        summary: {type: string}
        notes: {$ref: "#/components/schemas/Texts"}
        contrasts:
          type: array
          items:
            type: object
            required: [headline, sides]
            properties:
              headline: {type: string}
              sides:
                type: array
                items:
                  type: object
                  required: [instruction, value, origin]
                  properties:
                    instruction: {type: string}
                    value: {type: string}
                    origin: {type: string}
        tables:
          type: array
          items:
            type: object
            required: [heads, numeric, rows]
            properties:
              heads: {$ref: "#/components/schemas/Texts"}
              numeric: {type: array, items: {type: boolean}}
              rows: {type: array, items: {$ref: "#/components/schemas/Texts"}}
        timelines:
          type: array
          items:
            description: One step of one device. Times are seconds, and a bar may stand for several short operations.
            type: object
            required: [title, step, seconds, bars]
            properties:
              title: {type: string}
              step: {type: integer}
              seconds: {type: number}
              bars:
                type: array
                items:
                  type: object
                  required: [lane, start, seconds, busy, count, name]
                  properties:
                    lane: {enum: [compute, collectives, exposed, copies]}
                    start: {type: number}
                    seconds: {type: number}
                    busy: {type: number}
                    count: {type: integer}
                    name: {type: string}
        chart:
          type: [object, "null"]
          required: [title, x_label, curves, marks, levels]
          properties:
            title: {type: string}
            x_label: {type: string}
            curves:
              type: array
              items:
                type: object
                required: [name, points]
                properties:
                  name: {type: string}
                  points: {type: array, items: {$ref: "#/components/schemas/Point"}}
            marks: {$ref: "#/components/schemas/ChartRules", description: At an x}
            levels: {$ref: "#/components/schemas/ChartRules", description: At a y}

    Usage:
      description: Of the attempts that have ended. A job's queue time is from being ready to starting.
      type: object
      required: [attempts, infra_failures, infra_failure_rate, queue_median_seconds, queue_p95_seconds, host_hours,
                 lost_host_hours]
      properties:
        attempts: {$ref: "#/components/schemas/Count"}
        infra_failures: {$ref: "#/components/schemas/Count"}
        infra_failure_rate: {type: [number, "null"]}
        queue_median_seconds: {type: [number, "null"]}
        queue_p95_seconds: {type: [number, "null"]}
        host_hours: {type: number}
        lost_host_hours: {type: number}
    BlamedMachine:
      type: object
      required: [name, blamed, attempts, causes, last_job, last_time]
      properties:
        name: {type: string}
        blamed: {$ref: "#/components/schemas/Count"}
        attempts: {$ref: "#/components/schemas/Count"}
        causes: {type: object, additionalProperties: {$ref: "#/components/schemas/Count"}}
        last_job: {$ref: "#/components/schemas/Id"}
        last_time: {$ref: "#/components/schemas/Time"}
    Targets:
      type: object
      required: [days, targets]
      properties:
        days: {$ref: "#/components/schemas/Count"}
        targets:
          type: array
          items:
            type: object
            required: [name, hosts_in_use, total, machines]
            properties:
              name: {type: string}
              hosts_in_use: {$ref: "#/components/schemas/Count"}
              total: {$ref: "#/components/schemas/Usage"}
              machines: {type: array, items: {$ref: "#/components/schemas/BlamedMachine"}}
    Target:
      type: object
      required: [name, days, hosts_in_use, total, machines, by_day, failures]
      properties:
        name: {type: string}
        days: {$ref: "#/components/schemas/Count"}
        hosts_in_use: {$ref: "#/components/schemas/Count"}
        total: {$ref: "#/components/schemas/Usage"}
        machines: {type: array, items: {$ref: "#/components/schemas/BlamedMachine"}}
        by_day:
          type: array
          items:
            type: object
            required: [day, usage]
            properties:
              day: {type: string, format: date}
              usage: {$ref: "#/components/schemas/Usage"}
        failures:
          type: array
          items:
            type: object
            required: [job, name, attempt, time, cause, machine]
            properties:
              job: {$ref: "#/components/schemas/Id"}
              name: {type: string}
              attempt: {$ref: "#/components/schemas/Id"}
              time: {$ref: "#/components/schemas/Time"}
              cause: {type: string}
              machine: {$ref: "#/components/schemas/MaybeText"}

    Schedule:
      type: object
      required: [name, cron, timezone, tests, jobs, next, firings]
      properties:
        name: {type: string}
        cron: {type: string}
        timezone: {type: string}
        tests: {$ref: "#/components/schemas/Texts"}
        jobs: {$ref: "#/components/schemas/Count"}
        next: {$ref: "#/components/schemas/MaybeTime"}
        firings:
          type: array
          items:
            type: object
            required: [due, outcome, run, state, times, detail]
            properties:
              state: {description: Of the run that it started, enum: [passed, failed, undecided, unfinished, running, cut-off, null]}
              due: {$ref: "#/components/schemas/Time"}
              outcome: {enum: [ran, missed, overlap, error]}
              run: {$ref: "#/components/schemas/MaybeId"}
              times: {type: integer, description: Above 1 it stands for earlier missed times too}
              detail: {$ref: "#/components/schemas/MaybeText"}
    Schedules:
      type: object
      required: [schedules, suite]
      properties:
        schedules: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
        suite:
          type: [object, "null"]
          required: [file, branch, commit, loaded, problem]
          properties:
            file: {$ref: "#/components/schemas/MaybeText"}
            branch: {$ref: "#/components/schemas/MaybeText"}
            commit: {$ref: "#/components/schemas/MaybeText"}
            loaded: {$ref: "#/components/schemas/MaybeTime"}
            problem:
              description: Why a newer suite is not in force
              type: [object, "null"]
              required: [message, commit, since]
              properties:
                message: {type: string}
                commit: {$ref: "#/components/schemas/MaybeText"}
                since: {$ref: "#/components/schemas/MaybeTime"}
    Behind: {type: [integer, "null"], description: By how many commits the main branch is ahead; null if that is not known}
    DryRun: {type: boolean, description: Only say what would run}
    Preview:
      type: object
      required: [commit, branch, dirty, behind, jobs, left_out]
      properties:
        commit: {$ref: "#/components/schemas/MaybeText"}
        dirty: {type: boolean}
        behind: {$ref: "#/components/schemas/Behind"}
        branch: {$ref: "#/components/schemas/MaybeText"}
        jobs:
          type: array
          items:
            type: object
            required: [name, needed, counts, why_not]
            properties:
              name: {type: string}
              needed: {type: boolean, description: It runs only because another job needs it}
              counts: {type: boolean, description: For the main branch's standing and history}
              why_not: {$ref: "#/components/schemas/MaybeText"}
        left_out:
          type: array
          items: {type: object, required: [name, why], properties: {name: {type: string}, why: {type: string}}}
    Acceptance:
      type: object
      required: [id, metrics, jobs, reason, by, time, approved, undone, undone_by]
      properties:
        id: {type: [integer, "null"], description: Null for one that came with no record}
        metrics: {$ref: "#/components/schemas/Texts"}
        jobs: {description: All that it covers, type: array, items: {$ref: "#/components/schemas/Id"}}
        reason: {type: string}
        by: {$ref: "#/components/schemas/MaybeText"}
        time: {$ref: "#/components/schemas/MaybeTime"}
        approved: {type: boolean, description: It came with an approved change and cannot be undone}
        undone: {$ref: "#/components/schemas/MaybeTime"}
        undone_by: {$ref: "#/components/schemas/MaybeText"}
    Trial:
      type: object
      required: [job, changes, outcome, value]
      properties:
        job: {$ref: "#/components/schemas/Id"}
        changes: {$ref: "#/components/schemas/Texts"}
        outcome: {enum: [passed, same-failure, unusable, infra]}
        value: {type: [number, "null"]}
    BisectionInBrief:
      type: object
      required: [run, time, state, summary]
      properties:
        run: {$ref: "#/components/schemas/MaybeId"}
        time: {$ref: "#/components/schemas/Time"}
        state: {enum: [going, stopped, ended]}
        summary: {type: [string, "null"], description: The answer in a sentence}
    Bisection:
      type: object
      required: [run, time, state, summary, answer]
      properties:
        run: {$ref: "#/components/schemas/MaybeId"}
        time: {$ref: "#/components/schemas/Time"}
        state: {enum: [going, stopped, ended]}
        summary: {type: [string, "null"], description: The answer in a sentence}
        answer:
          description: What `shakedown bisect --json` prints
          additionalProperties: true
          type: object
          required: [good, bad, metric, criterion, ending, exact, trials, causes, warnings, log]
          properties:
            good: {$ref: "#/components/schemas/Id"}
            bad: {$ref: "#/components/schemas/Id"}
            metric: {$ref: "#/components/schemas/MaybeText"}
            criterion: {type: string}
            ending: {type: string}
            exact: {type: boolean}
            trials: {type: integer}
            causes:
              type: array
              items: {additionalProperties: true, type: object, required: [remedies], properties: {remedies: {$ref: "#/components/schemas/Texts"}}}
            warnings: {$ref: "#/components/schemas/Texts"}
            log: {type: array, items: {$ref: "#/components/schemas/Trial"}}
    Nothing: {type: object, properties: {}}
    Started:
      type: object
      required: [run]
      properties:
        run: {$ref: "#/components/schemas/Id"}
    Cancelling:
      type: object
      required: [run, job]
      properties:
        run: {$ref: "#/components/schemas/Id"}
        job: {$ref: "#/components/schemas/MaybeId"}
    Accepted:
      type: object
      required: [job, reason, levels, later_jobs, still_regressed]
      properties:
        later_jobs: {description: The red runs since that are at these levels, type: array, items: {$ref: "#/components/schemas/Id"}}
        still_regressed: {$ref: "#/components/schemas/Texts"}
        job: {type: [integer, string]}
        reason: {type: string}
        levels: {type: object, additionalProperties: {$ref: "#/components/schemas/Number"}}
    Health:
      additionalProperties: true
      type: object
      required: [status]
      properties:
        status: {type: string}
