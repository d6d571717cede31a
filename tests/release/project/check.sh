#!/bin/bash
echo "ModuleNotFoundError: No module named 'kernels'"
exit 1
