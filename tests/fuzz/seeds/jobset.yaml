---
# Source: recipe/templates/launcher.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: nightly-launcher}
data:
  launch: |
    #!/bin/bash
    echo "launched with $*"
---
apiVersion: v1
kind: Service
metadata: {name: nightly}
spec: {clusterIP: None, selector: {jobset.sigs.k8s.io/jobset-name: nightly}}
---
apiVersion: resource.nvidia.com/v1beta1
kind: ComputeDomain
metadata: {name: nightly-domain}
spec: {numNodes: 4}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: nightly
  namespace: ml
  labels: {kueue.x-k8s.io/queue-name: gpus, team: perf}
spec:
  suspend: true
  failurePolicy: {maxRestarts: 3}
  coordinator: {replicatedJob: workload}
  replicatedJobs:
  - name: workload
    template:
      spec:
        parallelism: 4
        completions: 4
        activeDeadlineSeconds: 3600
        template:
          metadata:
            annotations: {kubectl.kubernetes.io/default-container: trainer, gke-gcsfuse/volumes: true}
          spec:
            hostNetwork: yes
            subdomain: nightly
            serviceAccountName: trainer
            nodeSelector: {cloud.google.com/gke-accelerator: nvidia-h200-141gb}
            tolerations: [{key: spot, operator: Exists}]
            volumes:
            - {name: launcher, configMap: {name: nightly-launcher, defaultMode: 0755}}
            - {name: memory, emptyDir: {medium: Memory, sizeLimit: 250Gi}}
            - {name: data, persistentVolumeClaim: {claimName: data}}
            initContainers:
            - name: wait
              image: example.org/wait:1
              args: [nightly-workload-0-0.nightly]
              volumeMounts: [{name: memory, mountPath: /memory}]
            containers:
            - {name: exporter, image: "example.org/exporter:1"}
            - name: trainer
              image: example.org/trainer:1
              securityContext: {privileged: true}
              livenessProbe: {tcpSocket: {port: 80}}
              resources: {limits: {nvidia.com/gpu: "8", memory: 1Ti}}
              env:
              - {name: MASTER_PORT, value: 6002}
              - {name: MASTER_ADDR, value: nightly-workload-0-0.nightly.ml.svc.cluster.local}
              - {name: PEER, value: "$(MASTER_ADDR):$(MASTER_PORT) $$(MASTER_PORT) $(LATER) `x` ${{ y }}"}
              - {name: LATER, value: "port $(MASTER_PORT)"}
              - {name: EMPTY}
              - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
              - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: hub, key: token}}}
              command: [bash, -c]
              args:
              - |
                false
                echo "$PEER"
                /tmp/launcher/launch $(LATER) "$(echo on)" $(NODE)
              volumeMounts:
              - {name: launcher, mountPath: /tmp/launcher, readOnly: true}
              - {name: memory, mountPath: /dev/shm}
              - {name: data, mountPath: /data, subPath: sets}
              - {name: data, mountPath: /checkpoints, subPath: checkpoints}
