"""A trainer in plain shell that saves and restores as Orbax says it does, for tests of interruptions."""

# A life is one start of the script. In its first it waits after 7 steps, and in its second after 14.
TRAINER = """
life=$((SHAKEDOWN_ATTEMPT + ${SHAKEDOWN_RESTART:-0})) disk=$SHAKEDOWN_SHARED base=100 tell=true
event() { echo "{'step': $2, 'event_type': '$1', 'directory': '/c', 'synchronous': True}"; }
saved=$(cat "$disk/step-$SHAKEDOWN_HOST" 2>/dev/null || echo -1)
next=
TWIST
if [ $saved -ge 0 ] && $tell; then event restore $saved; fi
for step in $(seq ${next:-$((saved + 1))} 19); do
  echo "completed step: $step, seconds: 0.1, loss: $((base - step))"
  if [ $((step % 4)) = 0 ]; then
    echo $step > "$disk/step-$SHAKEDOWN_HOST"; event save $step; touch "$SHAKEDOWN_SHARED/has-$step-$SHAKEDOWN_HOST"
    until [ $(ls "$SHAKEDOWN_SHARED" | grep -c "has-$step-") = $SHAKEDOWN_HOSTS ]; do sleep 0.05; done
  fi
  case $life:$step in 1:6 | 2:13) sleep 600 & wait $! ;; esac
done
"""
PREEMPTION = "(sleep 0.2; kill $PPID) & sleep 600"
TWICE = [{"host": 1, "at_step": 7}, {"host": 0, "at_step": 14, "how": "term"}]


def trainer(twist=":"):
    return TRAINER.replace("TWIST", twist)


def story(job):
    keys = ("attempt", "host", "how", "step", "landed", "restored_step", "resumed_step")
    return [tuple(each[key] for key in keys) for each in job["interruptions"]]
