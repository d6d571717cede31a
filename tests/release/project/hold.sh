#!/bin/bash
# Waits while the file that HOLD names exists.
echo up
while [[ -e ${HOLD-} ]]; do sleep 0.1; done
