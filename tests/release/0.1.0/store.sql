BEGIN TRANSACTION;
CREATE TABLE attempts (
  job INTEGER NOT NULL REFERENCES jobs,
  number INTEGER NOT NULL,
  target TEXT NOT NULL,
  hosts INTEGER NOT NULL,
  resource TEXT NOT NULL,
  handle TEXT NOT NULL,
  submitted INTEGER NOT NULL,
  started INTEGER,
  ended INTEGER,
  released INTEGER NOT NULL,
  machines TEXT NOT NULL,
  failure TEXT,
  PRIMARY KEY (job, number)
) WITHOUT ROWID;
INSERT INTO "attempts" VALUES(1,1,'local',1,'sd-1-1-3eb3de5e','',1798286022351,1798286022439,1798286022479,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(2,1,'local',1,'sd-2-1-eea54876','',1798286022352,1798286022438,1798286022447,1,'["@HOST@"]','{"blame":"workload","cause":"assertion","host":0,"rank":null,"hint":"1 test of the JUnit report did not pass.","evidence":[{"file":"host-0/junit.xml","line":2,"text":"a::divides: assert 1 == 2"}]}');
INSERT INTO "attempts" VALUES(3,1,'local',2,'sd-3-1-8e4588a0','',1798286022453,1798286022455,1798286022475,1,'["@HOST@","@HOST@"]','{"blame":"infra","cause":"device-fault","host":1,"rank":null,"hint":"An accelerator failed. Run the job again on other machines, and have this one drained and checked.","evidence":[{"file":"host-1.log","line":1,"text":"RuntimeError: CUDA error: uncorrectable ECC error encountered"}]}');
INSERT INTO "attempts" VALUES(3,2,'local',2,'sd-3-2-a43f9803','',1798286023000,1798286023007,1798286023023,1,'["@HOST@","@HOST@"]','{"blame":"infra","cause":"device-fault","host":1,"rank":null,"hint":"An accelerator failed. Run the job again on other machines, and have this one drained and checked.","evidence":[{"file":"host-1.log","line":1,"text":"RuntimeError: CUDA error: uncorrectable ECC error encountered"}]}');
INSERT INTO "attempts" VALUES(4,1,'local',1,'sd-4-1-11bdc698','',1798286023119,1798286023177,1798286023225,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(5,1,'local',1,'sd-5-1-5496bacf','',1798286023249,1798286023256,1798286023305,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(6,1,'local',1,'sd-6-1-c0562301','',1798286023534,1798286023593,1798286023613,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(7,1,'local',1,'sd-7-1-e57c065e','',1798286023645,1798286023655,1798286023683,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(8,1,'local',1,'sd-8-1-5f473bc7','',1798286023875,1798286023922,1798286023943,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(9,1,'local',1,'sd-9-1-a324ebad','',1798286024017,1798286024080,1798286024133,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(10,1,'local',1,'sd-10-1-5eda3871','',1798286024204,1798286024212,1798286024256,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(11,1,'local',1,'sd-11-1-46b3bf83','',1798286025600,1798286025680,1798286025804,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(12,1,'local',1,'sd-12-1-580a038e','',1798286027068,1798286027160,1798286027209,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(13,1,'local',1,'sd-13-1-cd114fcc','',1798286027071,1798286027161,1798286027187,1,'["@HOST@"]','{"blame":"stack","cause":"missing-module","host":0,"rank":null,"hint":"A package or a library is not in the stack. Add it, or check which environment the job runs in.","evidence":[{"file":"host-0.log","line":1,"text":"ModuleNotFoundError: No module named ''kernels''"}]}');
INSERT INTO "attempts" VALUES(14,1,'local',1,'sd-14-1-4995c53a','',1798286027417,1798286027522,1798286027543,1,'["@HOST@"]','{"blame":"stack","cause":"missing-module","host":0,"rank":null,"hint":"A package or a library is not in the stack. Add it, or check which environment the job runs in.","evidence":[{"file":"host-0.log","line":1,"text":"ModuleNotFoundError: No module named ''kernels''"}]}');
INSERT INTO "attempts" VALUES(15,1,'local',1,'sd-15-1-910a683d','',1798286028297,1798286028396,1798286028447,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(16,1,'local',1,'sd-16-1-5c9b5a34','',1798286029733,1798286029804,NULL,0,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(17,1,'local',1,'sd-17-1-c3c37613','',1798286030019,1798286030098,1798286030112,1,'["@HOST@"]','{"blame":"workload","cause":"assertion","host":0,"rank":null,"hint":"A check in the workload or in its tests failed.","evidence":[{"file":"host-0.log","line":1,"text":"AssertionError: rare"}]}');
INSERT INTO "attempts" VALUES(18,1,'local',1,'sd-18-1-fb879942','',1798286030427,1798286030519,NULL,0,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(19,1,'local',1,'sd-19-1-7113de46','',1798286030846,1798286030882,1798286030905,1,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(20,1,'local',1,'sd-20-1-d8684992','',1798286030944,1798286031094,NULL,0,'["@HOST@"]',NULL);
INSERT INTO "attempts" VALUES(21,1,'local',1,'sd-21-1-da0690a2','',1798286030954,1798286031094,NULL,0,'["@HOST@"]',NULL);
CREATE TABLE cancellations (
  run INTEGER NOT NULL REFERENCES runs,
  job INTEGER NOT NULL,
  PRIMARY KEY (run, job)
) WITHOUT ROWID;
CREATE TABLE firings (
  schedule TEXT NOT NULL,
  due INTEGER NOT NULL,
  outcome TEXT NOT NULL, -- ran, missed, overlap (the last run was still going), or error (no run could be made)
  run INTEGER REFERENCES runs, -- the one that ran, or that was still going
  times INTEGER NOT NULL DEFAULT 1, -- above 1, it stands for earlier missed times too
  detail TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (schedule, due)
) WITHOUT ROWID;
INSERT INTO "firings" VALUES('@CRON@ UTC',1798199580000,'missed',NULL,1,'the server was not running');
INSERT INTO "firings" VALUES('@CRON@ UTC',1798285980000,'ran',6,1,'');
CREATE TABLE github_deliveries (
  id TEXT PRIMARY KEY,
  received INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "github_deliveries" VALUES('0c7fde37-3d20-4a92-bbb5-1d0ab1cb5b7f',1798286029455);
INSERT INTO "github_deliveries" VALUES('8b0f7e99-bc64-4a58-83c8-ca23b33c1d28',1798286027916);
INSERT INTO "github_deliveries" VALUES('9ebc951d-648d-433e-9577-55d6cc3f4678',1798286028892);
INSERT INTO "github_deliveries" VALUES('a-delivery-that-came-before',1798286028584);
CREATE TABLE github_state (
  key TEXT PRIMARY KEY,
  value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "github_state" VALUES('first survey','"2026-12-25T11:53:46Z"');
INSERT INTO "github_state" VALUES('issue missing-module-554d6e3d72e9 in example/models','{"number":2,"assigned":["writer"]}');
INSERT INTO "github_state" VALUES('issue no-run-71117ff63c1d in example/models','{"number":1,"assigned":[]}');
INSERT INTO "github_state" VALUES('problems','{"assertion-41d6aeedc5b8":{"cause":"assertion","infra":false,"title":"rare fails: assertion","explanation":"**rare** failed: assertion on host 0, blame: workload\n\n*evidence:*\n```text\nhost-0.log:1: AssertionError: rare\n```\n\n*hint:* A check in the workload or in its tests failed.\n\n*rerun:*\n```text\nshakedown run --job rare\n```\n","jobs":{"rare":{"name":"rare","owner":"","since":"2026-12-26","run":10,"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","times":1}}},"missing-module-554d6e3d72e9":{"cause":"missing-module","infra":false,"title":"missing-module: ModuleNotFoundError: No module named ''kernels''","explanation":"**check** failed: missing-module on host 0, blame: stack\n\n*evidence:*\n```text\nhost-0.log:1: ModuleNotFoundError: No module named ''kernels''\n```\n\n*hint:* A package or a library is not in the stack. Add it, or check which environment the job runs in.\n\n*owner:* perf-team\n\n*rerun:*\n```text\nshakedown run --job check\n```\n","jobs":{"check":{"name":"check","owner":"perf-team","since":"2026-12-26","run":7,"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","times":2}}}}');
INSERT INTO "github_state" VALUES('pull 3','{"number":3,"open":true,"settled_at":"","heads":["64a6cb818891ac5b0049b43fc7115a09778c0555"],"approvals":{},"obeyed":[],"answer":"","round":{"stage":"done","head":"64a6cb818891ac5b0049b43fc7115a09778c0555","branch":"main","context":"shakedown","fork":false,"base":"c1360b57d1b1901885c36dc77d43e90910489c73","merged":"64a6cb818891ac5b0049b43fc7115a09778c0555","runs":[8],"overruled":{},"held_back":{},"obstacle":"","authors_fault":false},"shown_comment":"672b39b0c2099041"}');
INSERT INTO "github_state" VALUES('pull 4','{"number":4,"open":true,"settled_at":"","heads":["5ec0cb7cc4c7c70b704466deef6b23aac2b01e49"],"approvals":{},"obeyed":[],"answer":"","round":{"stage":"waiting","head":"5ec0cb7cc4c7c70b704466deef6b23aac2b01e49","branch":"main","context":"shakedown","fork":true,"base":"","merged":"","runs":[],"overruled":{},"held_back":{},"obstacle":"","authors_fault":false},"shown_comment":"94004a0b1d681a61"}');
INSERT INTO "github_state" VALUES('pull 5','{"number":5,"open":true,"settled_at":"","heads":["c8ffaee6f097544a5d0e44311c9e63353bdef3cd"],"approvals":{},"obeyed":[],"answer":"","round":{"stage":"running","head":"c8ffaee6f097544a5d0e44311c9e63353bdef3cd","branch":"main","context":"shakedown","fork":false,"base":"c1360b57d1b1901885c36dc77d43e90910489c73","merged":"c8ffaee6f097544a5d0e44311c9e63353bdef3cd","runs":[9],"overruled":{},"held_back":{},"obstacle":"","authors_fault":false},"shown_comment":"aacf2aabe40150fe"}');
INSERT INTO "github_state" VALUES('status shakedown of 5ec0cb7cc4c7c70b704466deef6b23aac2b01e49','{"digest":"cac6f32289b121a7","verdict":false}');
INSERT INTO "github_state" VALUES('status shakedown of 64a6cb818891ac5b0049b43fc7115a09778c0555','{"digest":"1cf183f03e1a5d2e","verdict":true}');
INSERT INTO "github_state" VALUES('status shakedown of c8ffaee6f097544a5d0e44311c9e63353bdef3cd','{"digest":"a81de628be824a5f","verdict":false}');
CREATE TABLE github_tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  payload TEXT NOT NULL,
  created INTEGER NOT NULL,
  due INTEGER NOT NULL,
  tries INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "github_tasks" VALUES(21,'issue assertion-41d6aeedc5b8','issue','{"key":"assertion-41d6aeedc5b8","title":"rare fails: assertion","body":"Scheduled runs fail in 1 job. Shakedown rewrites this text, and closes the issue on recovery.\n\n| Job | Owner | Since | Failures | Last |\n|---|---|---|--:|---|\n| rare |  | 2026-12-26 | 1 | [run 10](https://ci.example.org/#/runs/10) |\n\n### The latest failure\n\n**rare** failed: assertion on host 0, blame: workload\n\n*evidence:*\n```text\nhost-0.log:1: AssertionError: rare\n```\n\n*hint:* A check in the workload or in its tests failed.\n\n*rerun:*\n```text\nshakedown run --job rare\n```\n","closed_as":"","assignees":[],"labels":["nightly"]}',1798286030140,1798286031177,1);
INSERT INTO "github_tasks" VALUES(22,'chat 66b5a82b6424510c','chat','{"text":"✗ *Broken:* rare fails: assertion (rare)\n<https://ci.example.org/#/runs/10|Shakedown run 10>"}',1798286030141,1798286031221,1);
CREATE TABLE history (
  id INTEGER PRIMARY KEY,
  uuid TEXT NOT NULL UNIQUE,
  series TEXT NOT NULL, -- the name with its axes sorted
  name TEXT NOT NULL,
  imported_as TEXT NOT NULL, -- the name in the imported file, which a rename leaves alone
  accelerator TEXT, -- this and hosts are NULL for an import that did not say, until the job first runs
  hosts INTEGER,
  job INTEGER REFERENCES jobs,
  time INTEGER NOT NULL,
  verdict TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  owner TEXT NOT NULL,
  metadata TEXT NOT NULL,
  accepted TEXT NOT NULL -- the reason
);
INSERT INTO "history" VALUES(1,'0d10cd8f47e2736e49e173fe93b29ceb962a9fae235c9dfdf5f400fc26dc26a9','train','train','train','',1,NULL,1735689600000,'passed','','','{}','');
INSERT INTO "history" VALUES(2,'6a7c64836034b1b4ed34723b3b05300d40dd7984ad94b716d0c653005e5bfff9','train','train','train','',1,NULL,1735776000000,'passed','','','{}','');
INSERT INTO "history" VALUES(3,'796b7dd8d79e080a3186c869f2ba531eb7d1a87a14c63e2e2cadde97f55c504c','train','train','train','',1,NULL,1735862400000,'passed','','','{}','');
INSERT INTO "history" VALUES(4,'8364bf8af8cb7317ca54faf60d6000cdc788abc6d0bbf407cbeca1f29de519bf','train','train','train','',1,NULL,1735948800000,'passed','','','{}','');
INSERT INTO "history" VALUES(5,'7c6aea2623a4222c54761ce384d8551c7b7c3352f12f66922cfb0972a969ea16','train','train','train','',1,NULL,1736035200000,'passed','','','{}','');
INSERT INTO "history" VALUES(6,'50b7489ed583f6163f4008df78d31e02d8c67a52aee776cb7264dbd01200ec5c','train','train','train','',1,NULL,1736121600000,'passed','','','{}','');
INSERT INTO "history" VALUES(7,'50389c5b6f6882dbd85d3145ead7e1a28bad990ca339485d764d4a066678d60d','unit','unit','','',1,2,1798286022338,'failed','c1360b57d1b1901885c36dc77d43e90910489c73','','{"cause":"assertion","num_slices":"1","run_id":"1","stack":"system","target":"local"}','');
INSERT INTO "history" VALUES(8,'03eb9d369906e9289e8759f0d381bfbd3eb156faefdf8533f8525db0c35a3b33','train','train','','',1,1,1798286022338,'passed','c1360b57d1b1901885c36dc77d43e90910489c73','perf-team','{"num_slices":"1","run_id":"1","stack":"system","target":"local"}','');
INSERT INTO "history" VALUES(9,'750895adc94d991010343cd1c7fdd46d3714660a050cc196cb512f7c42e4e6ec','train','train','','',1,4,1798286023103,'regressed','c1360b57d1b1901885c36dc77d43e90910489c73','perf-team','{"num_slices":"1","run_id":"2","stack":"system","target":"local"}','a larger vocabulary');
INSERT INTO "history" VALUES(10,'388d4299edfa7343709227b0fed12196dd1edf6d37001fa54b72022f73de8887','first','first','','',1,11,1798286024420,'passed','c1360b57d1b1901885c36dc77d43e90910489c73','','{"num_slices":"1","run_id":"5","stack":"small","target":"local"}','');
INSERT INTO "history" VALUES(11,'5d5c79e85449f6460a9e19e9ee76b7aee4b3e30ef6a452a85cf92c772a07c461','train','train','','',1,12,1798286027059,'passed','c1360b57d1b1901885c36dc77d43e90910489c73','perf-team','{"num_slices":"1","run_id":"6","stack":"system","target":"local"}','');
INSERT INTO "history" VALUES(12,'18b3ff8abdd612f74ef3f3c93a9b82494a4d9fca0014680728496fc5aba4f5bd','check','check','','',1,13,1798286027059,'failed','c1360b57d1b1901885c36dc77d43e90910489c73','perf-team','{"cause":"missing-module","num_slices":"1","run_id":"6","stack":"system","target":"local"}','');
INSERT INTO "history" VALUES(13,'0459d28e390e269182cfbb59babdbcc170df993da97ed15c0e4bb377aa346e31','check','check','','',1,14,1798286027415,'failed','c1360b57d1b1901885c36dc77d43e90910489c73','perf-team','{"cause":"missing-module","num_slices":"1","run_id":"7","stack":"system","target":"local"}','');
INSERT INTO "history" VALUES(14,'7ac247d65c8b86f53fc7784e77f1284978111be0e165e33e290efa69e360bf9f','rare','rare','','',1,17,1798286030014,'failed','c1360b57d1b1901885c36dc77d43e90910489c73','','{"cause":"assertion","num_slices":"1","run_id":"10","stack":"system","target":"local"}','');
INSERT INTO "history" VALUES(15,'b50f5a047617cd11c6589f54cfd536da85438b5db7ff3511b2e68d0f0afbadeb','first','first','','',1,19,1798286030840,'passed','c1360b57d1b1901885c36dc77d43e90910489c73','','{"num_slices":"1","run_id":"12","stack":"small","target":"local"}','');
CREATE TABLE history_values (
  entry INTEGER NOT NULL REFERENCES history ON DELETE CASCADE,
  metric TEXT NOT NULL,
  imported_as TEXT NOT NULL,
  value REAL, -- NULL is NaN
  rerun REAL, -- from the last run made to confirm it
  better TEXT NOT NULL,
  regressed INTEGER NOT NULL,
  PRIMARY KEY (entry, metric)
) WITHOUT ROWID;
INSERT INTO "history_values" VALUES(1,'step_time','step_time',0.501,NULL,'',0);
INSERT INTO "history_values" VALUES(2,'step_time','step_time',0.502,NULL,'',0);
INSERT INTO "history_values" VALUES(3,'step_time','step_time',0.5,NULL,'',0);
INSERT INTO "history_values" VALUES(4,'step_time','step_time',0.501,NULL,'',0);
INSERT INTO "history_values" VALUES(5,'step_time','step_time',0.502,NULL,'',0);
INSERT INTO "history_values" VALUES(6,'step_time','step_time',0.5,NULL,'',0);
INSERT INTO "history_values" VALUES(7,'peak_memory','',3096576.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(7,'tests_failed','',1.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(7,'tests_passed','',1.0,NULL,'higher',0);
INSERT INTO "history_values" VALUES(7,'tests_skipped','',0.0,NULL,'',0);
INSERT INTO "history_values" VALUES(8,'loss','',98.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(8,'peak_memory','',3424256.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(8,'score','',7.0,NULL,'higher',0);
INSERT INTO "history_values" VALUES(8,'step_time','',0.5,NULL,'lower',0);
INSERT INTO "history_values" VALUES(8,'time_to_first_step','',0.031,NULL,'lower',0);
INSERT INTO "history_values" VALUES(9,'loss','',98.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(9,'peak_memory','',3993600.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(9,'score','',7.0,NULL,'higher',0);
INSERT INTO "history_values" VALUES(9,'step_time','',1.0,1.0,'lower',1);
INSERT INTO "history_values" VALUES(9,'time_to_first_step','',0.041,NULL,'lower',0);
INSERT INTO "history_values" VALUES(10,'peak_memory','',2969600.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(11,'loss','',98.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(11,'peak_memory','',3780608.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(11,'score','',7.0,NULL,'higher',0);
INSERT INTO "history_values" VALUES(11,'step_time','',0.5,NULL,'lower',0);
INSERT INTO "history_values" VALUES(11,'time_to_first_step','',0.046,NULL,'lower',0);
INSERT INTO "history_values" VALUES(12,'peak_memory','',3067904.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(13,'peak_memory','',3133440.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(14,'peak_memory','',3186688.0,NULL,'lower',0);
INSERT INTO "history_values" VALUES(15,'peak_memory','',3321856.0,NULL,'lower',0);
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  run INTEGER NOT NULL REFERENCES runs,
  name TEXT NOT NULL,
  series TEXT NOT NULL, -- the name with its axes sorted
  purpose TEXT NOT NULL,
  parent INTEGER NOT NULL,
  label TEXT NOT NULL,
  needs TEXT NOT NULL,
  spec TEXT NOT NULL,
  verdict TEXT,
  under_review TEXT,
  failure TEXT,
  reason TEXT NOT NULL DEFAULT '',
  quarantined INTEGER NOT NULL DEFAULT 0,
  queued INTEGER NOT NULL DEFAULT 0,
  ran INTEGER NOT NULL DEFAULT 0,
  provenance TEXT NOT NULL DEFAULT '{}',
  packages INTEGER REFERENCES package_sets,
  changed TEXT NOT NULL DEFAULT '[]',
  diff TEXT NOT NULL DEFAULT '',
  warnings TEXT NOT NULL DEFAULT '[]'
, history_notes TEXT NOT NULL DEFAULT '[]');
INSERT INTO "jobs" VALUES(1,1,'train','train','main',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,88,34,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','["too little history of loss, score, time_to_first_step, peak_memory to show a small change"]');
INSERT INTO "jobs" VALUES(2,1,'unit','unit','main',0,'','[]','{"name":"unit","test":"unit","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"cp junit.xml \"$SHAKEDOWN_OUTPUT\"; exit 1","warmup":0,"retries":2,"confirm":1,"quarantine":{"reason":"being mended","until":32472144000000}}','failed',NULL,'{"blame":"workload","cause":"assertion","host":0,"rank":null,"hint":"1 test of the JUnit report did not pass.","evidence":[{"file":"host-0/junit.xml","line":2,"text":"a::divides: assert 1 == 2"}]}','',1,87,7,'{"setup":"","run":"cp junit.xml \"$SHAKEDOWN_OUTPUT\"; exit 1","env":{},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(3,1,'unlucky[hosts=2]','unlucky[hosts=2]','main',0,'','[]','{"name":"unlucky[hosts=2]","test":"unlucky","matrix":[{"axis":"hosts","value":"2","literal":true,"in_name":true}],"stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":2,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"[ $SHAKEDOWN_HOST = 0 ] || { echo ''RuntimeError: CUDA error: uncorrectable ECC error encountered''; exit 1; }","warmup":0,"retries":1,"confirm":1}','infra',NULL,'{"blame":"infra","cause":"device-fault","host":1,"rank":null,"hint":"An accelerator failed. Run the job again on other machines, and have this one drained and checked.","evidence":[{"file":"host-1.log","line":1,"text":"RuntimeError: CUDA error: uncorrectable ECC error encountered"}]}','',0,111,7,'{"setup":"","run":"[ $SHAKEDOWN_HOST = 0 ] || { echo ''RuntimeError: CUDA error: uncorrectable ECC error encountered''; exit 1; }","env":{},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@","@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(4,2,'train','train','main',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"bash train.sh","env":{"STEP_SECONDS":"1"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}','regressed',NULL,NULL,'step_time 1 is 99.6% above its baseline 0.501 (tolerance 2.5%, from 7 runs); run again, it gave 1',0,58,42,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"1"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[{"kind":"env","name":"STEP_SECONDS","before":"0.5","after":"1"}]','','[]','["too little history of loss, score, time_to_first_step, peak_memory to show a small change","its last good run was job 1; `shakedown bisect 1 4` finds the cause"]');
INSERT INTO "jobs" VALUES(5,2,'train','train','confirmation',4,'confirmation 1','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"bash train.sh","env":{"STEP_SECONDS":"1"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,7,38,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"1"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(6,3,'train','train','trial',0,'trial 1','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/runs/3/sources/c1360b57d1b1","run":"bash train.sh","env":{"STEP_SECONDS":"1"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,59,18,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"1"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(7,3,'train','train','trial',0,'trial 2','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/runs/3/sources/c1360b57d1b1","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,10,27,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(8,4,'train','train','pull-request',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_DUMP_HLO":"# Runs before a job''s script under `run --against`, and makes XLA dump its programs into the host''s output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf ''%s'' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f'' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true'')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}','regressed',NULL,NULL,'',0,47,19,'{"setup":"","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[{"kind":"commit","name":"suite","before":"9d745239f6c9b4563659bcde2b835f1acaecaa66","after":"c1360b57d1b1901885c36dc77d43e90910489c73"}]','{"verdict":"different","reason":null,"before":{"name":"HEAD~","holds":"HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)"},"after":{"name":"train","holds":"HLO (jit_step), metrics (loss, peak_memory, score, step_time, 1 more)"},"hlo":{"verdict":"different","reason":null,"hosts_agree":true,"odd_hosts":{"before":[],"after":[]},"hosts":{"before":1,"after":1},"differences":[{"what":"opcode","module":"jit_step","hosts":["host-0"],"places":1,"before":{"value":"cosine","name":"y","instruction":"y = f32[4] cosine(x)","scope":"jit(step)/wave","file":"model.py","line":3,"function":null},"after":{"value":"sine","name":"y","instruction":"y = f32[4] sine(x)","scope":"jit(step)/wave","file":"model.py","line":3,"function":null}}],"modules":[{"verdict":"different","reason":null,"hosts":["host-0"],"before":{"name":"jit_step","file":"@FOLDER@/server/.shakedown/runs/4/9/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt","instructions":2,"fusions":0.0,"copies":0.0,"flops":4.0,"collectives":{}},"after":{"name":"jit_step","file":"@FOLDER@/server/.shakedown/runs/4/8/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt","instructions":2,"fusions":0.0,"copies":0.0,"flops":4.0,"collectives":{}}}],"helpers_left_out":{"before":[],"after":[]}},"loss":{"verdict":"same","first_step":null,"reason":"bit-identical as logged, over 3 steps","metric":"loss","tolerance":0.0001,"steps_compared":3,"largest_difference":0.0},"speed":{"verdict":"unknown","step_time":{"before":0.5,"after":0.5,"change":0.0,"interval":null,"runs":{"before":1,"after":1},"finding":"too few runs to say"},"time_to_first_step":{"before":0.04599999999999999,"after":0.017000000000000005,"change":-0.6304347826086955,"interval":null,"runs":{"before":1,"after":1},"finding":"too few runs to say"},"peak_memory":{"before":3907584.0000000023,"after":3739647.999999999,"change":-0.04297693920335509,"interval":null,"runs":{"before":1,"after":1},"finding":"too few runs to say"}},"profile":null,"resume":{"verdict":"same","reason":"resumed at step 3 and ran to step 4; the loss carried on from 98 to 97","saved_step":2,"first_step":3,"last_step":4},"changed":[{"kind":"commit","name":"suite","before":"9d745239f6c9b4563659bcde2b835f1acaecaa66","after":"c1360b57d1b1901885c36dc77d43e90910489c73"}],"warnings":[]}','[]','["improved: step_time 0.5 is 50.0% below its baseline 1","too little history of loss, score to show a small change; only runs of the main branch, with no uncommitted edits, add to the history"]');
INSERT INTO "jobs" VALUES(9,4,'train','train','trial',8,'before','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/runs/4/against/tree","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_DUMP_HLO":"# Runs before a job''s script under `run --against`, and makes XLA dump its programs into the host''s output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf ''%s'' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f'' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true'')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,63,46,'{"setup":"","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"9d745239f6c9b4563659bcde2b835f1acaecaa66","branch":"","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(10,4,'train','train','trial',8,'resume','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_DUMP_HLO":"# Runs before a job''s script under `run --against`, and makes XLA dump its programs into the host''s output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf ''%s'' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f'' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true'')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":5,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,8,41,'{"setup":"","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(11,5,'first','first','main',0,'','[]','{"name":"first","test":"first","stack":{"name":"small","pip":["--no-index","-f wheels","lib"],"pre":false,"imports":["lib"],"lock":"d81b3332eda344e3"},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"","warmup":0,"retries":2,"confirm":1}','passed',NULL,NULL,'',0,80,117,'{"setup":"","run":"env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"","env":{},"python":"3.11.2","changed_during_job":[],"lock":"d81b3332eda344e3","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',2,'[]','','[]','["no history yet, so a slowdown would not show"]');
INSERT INTO "jobs" VALUES(12,6,'train','train','main',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,92,47,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','["improved: step_time 0.5 is 50.0% below its baseline 1","too little history of loss, score, time_to_first_step, peak_memory to show a small change"]');
INSERT INTO "jobs" VALUES(13,6,'check','check','main',0,'','[]','{"name":"check","test":"check","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","run":"bash check.sh","warmup":0,"retries":2,"confirm":1,"owner":"perf-team"}','failed',NULL,'{"blame":"stack","cause":"missing-module","host":0,"rank":null,"hint":"A package or a library is not in the stack. Add it, or check which environment the job runs in.","evidence":[{"file":"host-0.log","line":1,"text":"ModuleNotFoundError: No module named ''kernels''"}]}','',0,93,20,'{"setup":"","run":"bash check.sh","env":{},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(14,7,'check','check','main',0,'','[]','{"name":"check","test":"check","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","run":"bash check.sh","warmup":0,"retries":2,"confirm":1,"owner":"perf-team"}','failed',NULL,'{"blame":"stack","cause":"missing-module","host":0,"rank":null,"hint":"A package or a library is not in the stack. Add it, or check which environment the job runs in.","evidence":[{"file":"host-0.log","line":1,"text":"ModuleNotFoundError: No module named ''kernels''"}]}','',0,105,11,'{"setup":"","run":"bash check.sh","env":{},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(15,8,'train','train','pull-request',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}','passed',NULL,NULL,'',0,99,49,'{"setup":"","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"64a6cb818891ac5b0049b43fc7115a09778c0555","branch":"pull/3","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','["improved: step_time 0.5 is 50.0% below its baseline 1","too little history of loss, score, time_to_first_step, peak_memory to show a small change; only runs of the main branch, with no uncommitted edits, add to the history"]');
INSERT INTO "jobs" VALUES(16,9,'train','train','pull-request',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd","run":"bash train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}',NULL,NULL,NULL,'',0,0,0,'{"setup":"","run":"bash train.sh","env":{},"python":"","changed_during_job":[],"lock":"","image":"","git":{"commit":"c8ffaee6f097544a5d0e44311c9e63353bdef3cd","branch":"pull/5","dirty":false},"machines":[],"hardware":""}',NULL,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(17,10,'rare','rare','main',0,'','[]','{"name":"rare","test":"rare","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","run":"echo ''AssertionError: rare''; exit 1","warmup":0,"retries":2,"confirm":1}','failed',NULL,'{"blame":"workload","cause":"assertion","host":0,"rank":null,"hint":"A check in the workload or in its tests failed.","evidence":[{"file":"host-0.log","line":1,"text":"AssertionError: rare"}]}','',0,79,4,'{"setup":"","run":"echo ''AssertionError: rare''; exit 1","env":{},"python":"3.11.2","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',1,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(18,11,'train','train','pull-request',0,'','[]','{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_DUMP_HLO":"# Runs before a job''s script under `run --against`, and makes XLA dump its programs into the host''s output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf ''%s'' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f'' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true'')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}',NULL,NULL,NULL,'',0,0,0,'{"setup":"","run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","env":{},"python":"","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":[],"hardware":""}',NULL,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(19,12,'first','first','main',0,'','[]','{"name":"first","test":"first","stack":{"name":"small","pip":["--no-index","-f wheels","lib"],"pre":false,"imports":["lib"],"lock":"d81b3332eda344e3"},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"","warmup":0,"retries":2,"confirm":1}','passed',NULL,NULL,'',0,36,21,'{"setup":"","run":"env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"","env":{},"python":"3.11.2","changed_during_job":[],"lock":"d81b3332eda344e3","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":["@HOST@"],"hardware":"Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB"}',2,'[]','','[]','["too little history (1 run), so only a large slowdown would show"]');
INSERT INTO "jobs" VALUES(20,12,'held','held','main',0,'','[19]','{"name":"held","test":"held","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"bash hold.sh","warmup":0,"retries":2,"confirm":1}',NULL,NULL,NULL,'',0,0,0,'{"setup":"","run":"bash hold.sh","env":{},"python":"","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":[],"hardware":""}',NULL,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(21,12,'lost','lost','main',0,'','[19]','{"name":"lost","test":"lost","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"bash hold.sh","warmup":0,"retries":2,"confirm":1}',NULL,NULL,NULL,'',0,0,0,'{"setup":"","run":"bash hold.sh","env":{},"python":"","changed_during_job":[],"lock":"","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":[],"hardware":""}',NULL,'[]','','[]','[]');
INSERT INTO "jobs" VALUES(22,12,'last','last','main',0,'','[19,20,21]','{"name":"last","test":"last","stack":{"name":"small","pip":["--no-index","-f wheels","lib"],"pre":false,"imports":["lib"],"lock":"d81b3332eda344e3"},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":"@FOLDER@/server","run":"cat \"@FOLDER@/server/.shakedown/runs/12/19/shared/data\"; python -c ''import lib; print(lib.__version__)''","warmup":0,"retries":2,"confirm":1}',NULL,NULL,NULL,'',0,0,0,'{"setup":"","run":"cat \"@FOLDER@/server/.shakedown/runs/12/19/shared/data\"; python -c ''import lib; print(lib.__version__)''","env":{},"python":"","changed_during_job":[],"lock":"d81b3332eda344e3","image":"","git":{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false},"machines":[],"hardware":""}',NULL,'[]','','[]','[]');
CREATE TABLE metrics (
  job INTEGER NOT NULL REFERENCES jobs,
  position INTEGER NOT NULL,
  name TEXT NOT NULL,
  value REAL, -- NULL is NaN
  count INTEGER NOT NULL,
  better TEXT NOT NULL,
  baseline REAL,
  source TEXT NOT NULL,
  points TEXT NOT NULL,
  PRIMARY KEY (job, position)
);
INSERT INTO "metrics" VALUES(2,0,'tests_passed',1.0,1,'higher',NULL,'["host-0/junit.xml",0,""]','[[0,1.0]]');
INSERT INTO "metrics" VALUES(2,1,'tests_failed',1.0,1,'lower',NULL,'["host-0/junit.xml",0,""]','[[0,1.0]]');
INSERT INTO "metrics" VALUES(2,2,'tests_skipped',0.0,1,'',NULL,'["host-0/junit.xml",0,""]','[[0,0.0]]');
INSERT INTO "metrics" VALUES(2,3,'peak_memory',3096576.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(1,0,'loss',98.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(1,1,'step_time',0.5,3,'lower',0.501,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,0.5],[1,0.5],[2,0.5]]');
INSERT INTO "metrics" VALUES(1,2,'score',7.0,1,'higher',NULL,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(1,3,'time_to_first_step',0.031,1,'lower',NULL,'["host-0.log",2,"completed step: 0, seconds: 0.5, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(1,4,'peak_memory',3424256.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(3,0,'peak_memory',3215360.0,1,'lower',NULL,'["host-1.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(5,0,'loss',98.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 1, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(5,1,'step_time',1.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 1, loss: 98"]','[[0,1.0],[1,1.0],[2,1.0]]');
INSERT INTO "metrics" VALUES(5,2,'score',7.0,1,'higher',NULL,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(5,3,'time_to_first_step',0.037,1,'lower',NULL,'["host-0.log",2,"completed step: 0, seconds: 1, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(5,4,'peak_memory',3731456.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(4,0,'loss',98.0,3,'lower',98.0,'["host-0.log",4,"completed step: 2, seconds: 1, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(4,1,'step_time',1.0,3,'lower',0.501,'["host-0.log",4,"completed step: 2, seconds: 1, loss: 98"]','[[0,1.0],[1,1.0],[2,1.0]]');
INSERT INTO "metrics" VALUES(4,2,'score',7.0,1,'higher',7.0,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(4,3,'time_to_first_step',0.041,1,'lower',0.031,'["host-0.log",2,"completed step: 0, seconds: 1, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(4,4,'peak_memory',3993600.0,1,'lower',3424256.0,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(6,0,'loss',98.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 1, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(6,1,'step_time',1.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 1, loss: 98"]','[[0,1.0],[1,1.0],[2,1.0]]');
INSERT INTO "metrics" VALUES(6,2,'score',7.0,1,'higher',NULL,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(6,3,'time_to_first_step',0.017,1,'lower',NULL,'["host-0.log",2,"completed step: 0, seconds: 1, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(6,4,'peak_memory',3739648.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(7,0,'loss',98.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(7,1,'step_time',0.5,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,0.5],[1,0.5],[2,0.5]]');
INSERT INTO "metrics" VALUES(7,2,'score',7.0,1,'higher',NULL,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(7,3,'time_to_first_step',0.027,1,'lower',NULL,'["host-0.log",2,"completed step: 0, seconds: 0.5, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(7,4,'peak_memory',3440640.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(9,0,'loss',98.0,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(9,1,'step_time',0.5,3,'lower',NULL,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,0.5],[1,0.5],[2,0.5]]');
INSERT INTO "metrics" VALUES(9,2,'score',7.0,1,'higher',NULL,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(9,3,'time_to_first_step',0.046,1,'lower',NULL,'["host-0.log",2,"completed step: 0, seconds: 0.5, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(9,4,'peak_memory',3907584.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(10,0,'loss',96.0,2,'lower',NULL,'["host-0.log",3,"completed step: 4, seconds: 0.5, loss: 96"]','[[3,97.0],[4,96.0]]');
INSERT INTO "metrics" VALUES(10,1,'step_time',0.5,2,'lower',NULL,'["host-0.log",3,"completed step: 4, seconds: 0.5, loss: 96"]','[[3,0.5],[4,0.5]]');
INSERT INTO "metrics" VALUES(10,2,'score',7.0,1,'higher',NULL,'["host-0.log",4,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(10,3,'time_to_first_step',0.04,1,'lower',NULL,'["host-0.log",2,"completed step: 3, seconds: 0.5, loss: 97"]','[]');
INSERT INTO "metrics" VALUES(10,4,'peak_memory',3903488.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(8,0,'loss',98.0,3,'lower',98.0,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(8,1,'step_time',0.5,3,'lower',1.0,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,0.5],[1,0.5],[2,0.5]]');
INSERT INTO "metrics" VALUES(8,2,'score',7.0,1,'higher',7.0,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(8,3,'time_to_first_step',0.017,1,'lower',NULL,'["host-0.log",2,"completed step: 0, seconds: 0.5, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(8,4,'peak_memory',3739648.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(11,0,'peak_memory',2969600.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(12,0,'loss',98.0,3,'lower',98.0,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(12,1,'step_time',0.5,3,'lower',1.0,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,0.5],[1,0.5],[2,0.5]]');
INSERT INTO "metrics" VALUES(12,2,'score',7.0,1,'higher',7.0,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(12,3,'time_to_first_step',0.046,1,'lower',3.60000000000000042188e-02,'["host-0.log",2,"completed step: 0, seconds: 0.5, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(12,4,'peak_memory',3780608.0,1,'lower',3708928.0,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(13,0,'peak_memory',3067904.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(14,0,'peak_memory',3133440.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(15,0,'loss',98.0,3,'lower',98.0,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,100.0],[1,99.0],[2,98.0]]');
INSERT INTO "metrics" VALUES(15,1,'step_time',0.5,3,'lower',1.0,'["host-0.log",4,"completed step: 2, seconds: 0.5, loss: 98"]','[[0,0.5],[1,0.5],[2,0.5]]');
INSERT INTO "metrics" VALUES(15,2,'score',7.0,1,'higher',7.0,'["host-0.log",5,"score=7"]','[[0,7.0]]');
INSERT INTO "metrics" VALUES(15,3,'time_to_first_step',0.048,1,'lower',0.041,'["host-0.log",2,"completed step: 0, seconds: 0.5, loss: 100"]','[]');
INSERT INTO "metrics" VALUES(15,4,'peak_memory',3743744.0,1,'lower',3780608.0,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(17,0,'peak_memory',3186688.0,1,'lower',NULL,'["host-0.result.json",0,""]','[]');
INSERT INTO "metrics" VALUES(19,0,'peak_memory',3321856.0,1,'lower',2969600.0,'["host-0.result.json",0,""]','[]');
CREATE TABLE package_sets (
  id INTEGER PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  packages TEXT NOT NULL
);
INSERT INTO "package_sets" VALUES(1,'29b54bef10352057ac7cae158568eb0e148433351da8baa39cdfdfe4d8cc39ac','{"argcomplete":"2.0.0","blinker":"1.5","crcmod":"1.7","cryptography":"38.0.4","dbus-python":"1.3.2","distro":"1.8.0","httplib2":"0.20.4","lazr-restfulclient":"0.14.5","lazr-uri":"1.0.6","oauthlib":"3.2.2","perf":"0.1","pip":"23.0.1","pygments":"2.14.0","pygobject":"3.42.2","pyjwt":"2.6.0","pyopenssl":"23.0.0","pyparsing":"3.0.9","python-apt":"2.6.0","pyyaml":"6.0","setuptools":"66.1.1","six":"1.16.0","toml":"0.10.2","wadllib":"1.3.6","wheel":"0.38.4","xmltodict":"0.13.0","yq":"3.1.0"}');
INSERT INTO "package_sets" VALUES(2,'6854da3fc9c3c6683a3274078a5b9c098a78898f7d643dc25ec0bc05e910f6bd','{"lib":"1.0","pip":"23.0.1"}');
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  suite TEXT NOT NULL,
  vars TEXT NOT NULL,
  options TEXT NOT NULL,
  git TEXT NOT NULL,
  started INTEGER NOT NULL,
  ended INTEGER
);
INSERT INTO "runs" VALUES(1,'@FOLDER@/server/shakedown.yaml','{}','{}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286022338,1798286023026);
INSERT INTO "runs" VALUES(2,'@FOLDER@/server/shakedown.yaml','{"seconds":"1"}','{}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286023103,1798286023316);
INSERT INTO "runs" VALUES(3,'','{}','{"bisection":"1 4 step_time"}','{"commit":"","branch":"","dirty":false}',1798286023355,1798286023696);
INSERT INTO "runs" VALUES(4,'@FOLDER@/server/shakedown.yaml','{}','{"against":"shakedown-X1WTGz"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286023864,1798286024359);
INSERT INTO "runs" VALUES(5,'@FOLDER@/server/shakedown.yaml','{}','{"promote":"yes"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286024420,1798286025830);
INSERT INTO "runs" VALUES(6,'@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml','{"cron":"@CRON@"}','{"origin":"schedule","schedule":"@CRON@ UTC"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286027059,1798286027262);
INSERT INTO "runs" VALUES(7,'@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml','{"cron":"@CRON@"}','{"origin":"rerun","rerun_of":"6","schedule":"@CRON@ UTC"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286027415,1798286027546);
INSERT INTO "runs" VALUES(8,'@FOLDER@/server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/shakedown.yaml','{"cron":"@CRON@"}','{"base":"c1360b57d1b1901885c36dc77d43e90910489c73","head":"64a6cb818891ac5b0049b43fc7115a09778c0555","origin":"pull_request","pull_request":"3"}','{"commit":"64a6cb818891ac5b0049b43fc7115a09778c0555","branch":"pull/3","dirty":false}',1798286028295,1798286028453);
INSERT INTO "runs" VALUES(9,'@FOLDER@/server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/shakedown.yaml','{"cron":"@CRON@"}','{"base":"c1360b57d1b1901885c36dc77d43e90910489c73","head":"c8ffaee6f097544a5d0e44311c9e63353bdef3cd","origin":"pull_request","pull_request":"5"}','{"commit":"c8ffaee6f097544a5d0e44311c9e63353bdef3cd","branch":"pull/5","dirty":false}',1798286029730,NULL);
INSERT INTO "runs" VALUES(10,'@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml','{"cron":"@CRON@"}','{"origin":"schedule","schedule":"0 0 29 2 * UTC"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286030014,1798286030134);
INSERT INTO "runs" VALUES(11,'@FOLDER@/server/shakedown.yaml','{}','{"against":"shakedown-ey2XML"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286030423,NULL);
INSERT INTO "runs" VALUES(12,'@FOLDER@/server/shakedown.yaml','{}','{"jobs":"2"}','{"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","branch":"main","dirty":false}',1798286030840,NULL);
CREATE TABLE schedules (
  name TEXT PRIMARY KEY, -- "0 4 * * * Europe/Berlin"
  tests TEXT NOT NULL, -- their names
  jobs TEXT NOT NULL, -- their names
  settled INTEGER NOT NULL, -- every time up to this one is in `firings`, or is from before the schedule
  next INTEGER
) WITHOUT ROWID;
INSERT INTO "schedules" VALUES('0 0 29 2 * UTC','["rare"]','["rare"]',1798286026032,1835395200000);
INSERT INTO "schedules" VALUES('@CRON@ UTC','["train","check"]','["train","check"]',1798285980000,1798372380000);
CREATE TABLE served_jobs (
  series TEXT PRIMARY KEY -- the name with its axes sorted
) WITHOUT ROWID;
INSERT INTO "served_jobs" VALUES('check');
INSERT INTO "served_jobs" VALUES('first');
INSERT INTO "served_jobs" VALUES('held');
INSERT INTO "served_jobs" VALUES('last');
INSERT INTO "served_jobs" VALUES('lost');
INSERT INTO "served_jobs" VALUES('rare');
INSERT INTO "served_jobs" VALUES('train');
INSERT INTO "served_jobs" VALUES('unit');
INSERT INTO "served_jobs" VALUES('unlucky[hosts=2]');
CREATE TABLE served_runs (
  run INTEGER PRIMARY KEY REFERENCES runs,
  origin TEXT NOT NULL, -- schedule, rerun, bisect, or a pull request's
  bisection TEXT NOT NULL DEFAULT '', -- what was asked for, until the search is over
  announced INTEGER NOT NULL DEFAULT 0 -- its end has been passed on
);
INSERT INTO "served_runs" VALUES(6,'schedule','',1);
INSERT INTO "served_runs" VALUES(7,'rerun','',1);
INSERT INTO "served_runs" VALUES(8,'pull_request','',1);
INSERT INTO "served_runs" VALUES(9,'pull_request','',0);
INSERT INTO "served_runs" VALUES(10,'schedule','',1);
CREATE TABLE served_suite (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  source TEXT NOT NULL, -- the file that `serve` was given
  file TEXT NOT NULL, -- the one in force; empty if none has loaded
  branch TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  loaded INTEGER,
  problem TEXT NOT NULL, -- empty if there is none
  problem_commit TEXT NOT NULL, -- empty if the branch could not be fetched, or none is followed
  problem_since INTEGER
);
INSERT INTO "served_suite" VALUES(1,'@FOLDER@/server/shakedown.yaml','@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml','main','c1360b57d1b1901885c36dc77d43e90910489c73',1798286026852,'','',NULL);
CREATE TABLE test_cases (
  job INTEGER NOT NULL REFERENCES jobs,
  position INTEGER NOT NULL,
  name TEXT NOT NULL,
  outcome TEXT NOT NULL,
  seconds REAL NOT NULL,
  message TEXT NOT NULL,
  newly_failing INTEGER NOT NULL,
  flaky INTEGER NOT NULL,
  PRIMARY KEY (job, position)
) WITHOUT ROWID;
INSERT INTO "test_cases" VALUES(2,0,'a::adds','passed',0.1,'',0,0);
INSERT INTO "test_cases" VALUES(2,1,'a::divides','failed',0.2,'assert 1 == 2',0,0);
CREATE INDEX jobs_by_run ON jobs (run);
CREATE INDEX jobs_by_series ON jobs (series);
CREATE INDEX claims ON attempts (target) WHERE NOT released;
CREATE INDEX history_by_series ON history (series, time);
CREATE INDEX served_runs_open ON served_runs (run) WHERE NOT announced;
CREATE INDEX firings_by_time ON firings (due);
CREATE INDEX main_jobs_by_series ON jobs (series, id, verdict, quarantined, run) WHERE purpose = 'main' AND label = '';
CREATE INDEX main_jobs_by_verdict ON jobs (series, verdict) WHERE purpose = 'main' AND label = '';
CREATE INDEX verdicts_by_run ON jobs (run, verdict, quarantined) WHERE label = '';
CREATE INDEX compared_jobs ON jobs (run) WHERE diff != '';
CREATE INDEX queue_times ON jobs (id, queued) WHERE verdict IS NOT NULL;
CREATE INDEX attempts_by_target ON attempts (target, submitted);
CREATE INDEX accepted_jobs ON history (series, job) WHERE accepted != '';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',12);
INSERT INTO "sqlite_sequence" VALUES('jobs',22);
INSERT INTO "sqlite_sequence" VALUES('github_tasks',22);
COMMIT;
PRAGMA user_version = 5;
