"""The methods of Cloud TPU and Compute Engine that the stand-in in google_cloud.py has, named as Google names them."""

import re
import time
import uuid
from dataclasses import dataclass, field

from discovery import require

VMS_IN_A_SLICE = {"v5litepod-4": 1, "v5litepod-8": 1, "v5p-8": 1, "v5p-16": 2}
MACHINE_TYPES = {"n2-standard-8", "a3-highgpu-8g"}
NEXT_STATE = {"ACCEPTED": "PROVISIONING", "PROVISIONING": "ACTIVE", "SUSPENDING": "SUSPENDED"}


class Refusal(Exception):
    def __init__(self, code, message, reason=None):
        self.code = code
        self.body = {"error": {"code": code, "message": message} | ({"errors": [{"reason": reason}]} if reason else {})}


@dataclass
class Resource:
    """A queued resource or a VM."""

    tpu: bool
    project: str
    zone: str
    name: str
    state: str
    labels: dict
    request: dict = field(default_factory=dict)
    nodes: dict = field(default_factory=dict)  # each one's machines
    node_state: str = "READY"
    keys: str = ""
    external: bool = True
    startup_script: str = ""
    valid_until: str = "9999"
    error: dict | None = None

    @property
    def machines(self):
        return [machine for node in self.nodes.values() for machine in node]

    @property
    def parent(self):
        return f"projects/{self.project}/locations/{self.zone}"


class Api:
    def page(self, key, items, parameters):
        first = int(parameters.get("pageToken", "+/=0")[3:])
        last = first + self.page_size
        more = {"nextPageToken": f"+/={last}"} if last < len(items) else {}
        return ({key: items[first:last]} if items else {}) | more

    def check_names(self, tpu, project, zone, names, labels):
        for name in (*names, *labels):
            require(re.fullmatch(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?", name), f"{name} is not a valid name")
        require(all(re.fullmatch(r"[-_a-z0-9]{0,63}", value) for value in labels.values()), f"bad labels: {labels}")
        if any(resource.name in names for resource in self.within(tpu, project, zone)):
            raise Refusal(409, f"The resource '{names[0]}' already exists", "alreadyExists")
        if self.zones.get(zone) == "invalid":
            raise Refusal(400, "The subnetwork is not in the network.", "invalid")

    def offered(self, zone, name, names):
        if name not in names or self.zones.get(zone) == "unoffered":
            raise Refusal(404, f"The resource '{name}' was not found", "notFound")
        return {"name": name}


class TpuApi(Api):
    def acceleratorTypes_get(self, project, zone, parameters, body):
        return self.offered(zone, parameters["name"].rpartition("/")[2], VMS_IN_A_SLICE)

    def queuedResources_create(self, project, zone, parameters, body):
        (spec,) = body["tpu"]["nodeSpec"]
        name, node = parameters["queuedResourceId"], spec["node"]
        require(spec["parent"] == parameters["parent"], "the node is not in the queued resource's zone")
        require(("nodeId" in spec) != (spec.get("multisliceParams", {}).get("nodeCount", 0) > 1), "one slice, or more?")
        self.check_names(True, project, zone, [name], node["labels"])
        if self.zones.get(zone) == "quota":
            raise Refusal(429, f"Quota limit 'TPUV5PPerProjectPerZoneForTPUAPI' has been exceeded. Limit: 0 in {zone}.")
        keys, external = node["metadata"].get("ssh-keys", ""), node["networkConfig"]["enableExternalIps"]
        self.resources.append(Resource(True, project, zone, name, "ACCEPTED", node["labels"], spec))
        self.resources[-1].keys, self.resources[-1].external = keys, external
        self.resources[-1].startup_script = node["metadata"]["startup-script"]
        self.resources[-1].valid_until = body["queueingPolicy"]["validUntilTime"]
        return self.tpu_operation(parameters["parent"])

    def tpu_operation(self, parent):
        return {"name": f"{parent}/operations/operation-{uuid.uuid4()}"}

    def operations_get(self, project, zone, parameters, body):
        return {"name": parameters["name"], "done": True}

    def advance_tpu(self, resource):
        spec, trouble = resource.request, self.zones.get(resource.zone)
        if resource.state == "DELETING":
            self.remove(resource)
        elif resource.state == "WAITING_FOR_RESOURCES" and resource.valid_until < time.strftime(
            "%FT%TZ", time.gmtime()
        ):
            resource.state, resource.error = "FAILED", {"code": 4, "message": "The request has expired."}
        elif resource.state in ("ACCEPTED", "WAITING_FOR_RESOURCES"):
            slices = spec.get("multisliceParams")
            names = (
                [f"{slices['nodeIdPrefix']}-{i}" for i in range(slices["nodeCount"])] if slices else [spec["nodeId"]]
            )
            each = VMS_IN_A_SLICE[spec["node"]["acceleratorType"]]
            full = trouble == "queue" or len(self.free_machines()) < each * len(names)
            resource.state = "FAILED" if trouble == "stock-out" else "WAITING_FOR_RESOURCES" if full else "PROVISIONING"
            self.hand_out(resource, names if resource.state == "PROVISIONING" else [], each)
        elif trouble != "slow":
            resource.state = NEXT_STATE.get(resource.state, resource.state)

    def queuedResources_list(self, project, zone, parameters, body):
        for resource in self.within(True, project, zone) if "pageToken" not in parameters else ():
            self.advance_tpu(resource)
        full = {"code": 8, "message": f'There is no more capacity in the zone "{zone}"'}
        items = [
            {
                "name": f"{it.parent}/queuedResources/{it.name}",
                "state": {"state": it.state}
                | ({"failedData": {"error": it.error or full}} if it.state == "FAILED" else {}),
                "tpu": {"nodeSpec": [it.request or {"node": {"labels": it.labels}}]},
            }
            for it in self.within(True, project, zone)
        ]
        return self.page("queuedResources", items, parameters)

    def nodes_list(self, project, zone, parameters, body):
        items = [
            {
                "name": f"{it.parent}/nodes/{name}",
                "queuedResource": f"projects/123456/locations/{zone}/queuedResources/{it.name}",
                "state": "CREATING" if it.state == "PROVISIONING" else it.node_state,
                "networkEndpoints": [
                    {
                        "ipAddress": machine.internal,
                        "accessConfig": {"externalIp": machine.external} if it.external else {},
                    }
                    for machine in machines
                ],
            }
            for it in self.within(True, project, zone)
            for name, machines in reversed(it.nodes.items())
        ]
        return self.page("nodes", items, parameters)

    def queuedResources_delete(self, project, zone, parameters, body):
        resource = self.find(True, project, zone, parameters["name"])
        if resource.state == "PROVISIONING" or (resource.nodes and parameters.get("force") != "true"):
            raise Refusal(400, f"DeleteQueuedResource is not supported when state is {resource.state}")
        resource.state = "DELETING"
        return self.tpu_operation(resource.parent)


class ComputeApi(Api):
    def machineTypes_get(self, project, zone, parameters, body):
        return self.offered(zone, parameters["machineType"], MACHINE_TYPES)

    def instances_bulkInsert(self, project, zone, parameters, body):
        vm, names = body["instanceProperties"], list(body["perInstanceProperties"])
        require(int(body["count"]) == int(body["minCount"]) == len(names), "not all or none")
        self.check_names(False, project, zone, names, vm["labels"])
        if self.zones.get(zone) == "quota":
            raise Refusal(403, "Quota 'NVIDIA_H100_GPUS' exceeded. Limit: 0.0 in the region.", "quotaExceeded")
        if self.zones.get(zone) == "stock-out" or len(self.free_machines()) < len(names):
            message = f"The zone '{zone}' does not have enough resources available to fulfill the request."
            errors = [{"code": "ZONE_RESOURCE_POOL_EXHAUSTED", "message": message}]
            return self.vm_operation({"httpErrorStatusCode": 503, "error": {"errors": errors}})
        metadata = {item["key"]: item["value"] for item in vm.get("metadata", {}).get("items", [])}
        for name in names:
            resource = Resource(False, project, zone, name, "PROVISIONING", vm["labels"], vm)
            resource.keys, resource.external = (
                metadata.get("ssh-keys", ""),
                "accessConfigs" in vm["networkInterfaces"][0],
            )
            resource.startup_script = metadata.get("startup-script", "")
            self.resources.append(resource)
            self.hand_out(resource, [name], 1)
        return self.vm_operation({})

    def vm_operation(self, ending):
        name = f"operation-{uuid.uuid4()}"
        self.operations[name] = {"name": name, "status": "DONE"} | ending
        return {"name": name, "status": "RUNNING"}

    def zoneOperations_get(self, project, zone, parameters, body):
        return self.operations[parameters["operation"]]

    def instances_list(self, project, zone, parameters, body):
        label = re.fullmatch(r'labels\.([-\w]+) = "(.*)"', parameters["filter"])
        require(label, f"the filter is not understood: {parameters['filter']}")
        for vm in self.within(False, project, zone) if "pageToken" not in parameters else ():
            if vm.state == "DEPROVISIONING":
                self.remove(vm)
            vm.state = {"PROVISIONING": "STAGING", "STAGING": "RUNNING"}.get(vm.state, vm.state)
        items = [
            {
                "name": vm.name,
                "status": vm.state,
                "labels": vm.labels,
                "networkInterfaces": [
                    {"networkIP": it.internal} | ({"accessConfigs": [{"natIP": it.external}]} if vm.external else {})
                    for it in vm.machines
                ],
            }
            for vm in reversed(self.within(False, project, zone))
            if vm.labels.get(label[1]) == label[2]
        ]
        return self.page("items", items, parameters)

    def instances_delete(self, project, zone, parameters, body):
        self.find(False, project, zone, parameters["instance"]).state = "DEPROVISIONING"
        return self.vm_operation({})
