import { DOCKER_FORMS } from "../forms/build-tools.ts";
import type { CommandSpec, ProgramSpec, RiskRule } from "../program-spec.ts";
import { DOCKER_SPELLINGS, HELM_SPELLINGS, KUBECTL_SPELLINGS } from "./spellings.ts";

const KUBERNETES_OPTIONS = [
  "-n",
  "--namespace",
  "--context",
  "--cluster",
  "--kubeconfig",
  "--user",
  "-s",
  "--server",
  "--token",
  "-c",
  "--container",
  "-f",
  "--filename",
  "-l",
  "--selector",
  "-o",
  "--output",
  "--image",
  "--env",
];

const RUN_IN_CONTAINER: CommandSpec = {
  names: ["exec", "run"],
  behaviors: { "runs-in-other-file-system": true },
  valueOptions: [
    "--env-file",
    "-u",
    "--user",
    "-w",
    "--workdir",
    "-v",
    "--volume",
    "-p",
    "--publish",
    "--name",
    "--network",
    "--net",
    "--mount",
    "--platform",
    "-l",
    "--label",
    "-h",
    "--hostname",
    "-m",
    "--memory",
    "--cpus",
    "--add-host",
    "--cap-add",
    "--cap-drop",
    "--device",
    "--restart",
    "--gpus",
    "--pid",
    "--ipc",
    "--shm-size",
    "--security-opt",
    "--tmpfs",
    "--ulimit",
    "--pull",
    "--dns",
    "--link",
    "--log-driver",
    "--log-opt",
    "--volumes-from",
    "--userns",
    "--group-add",
    "--expose",
    "--index",
    "--runtime",
  ],
  wraps: {
    operands: "command",
    skippedOperandCount: 1,
    programOptions: ["--entrypoint"],
    environmentOptions: ["-e", "--env"],
  },
};

const LOGIN: CommandSpec = { names: ["login"], secrets: [{ label: "password", options: ["-p"] }] };

const COMPOSE: CommandSpec = {
  names: ["compose"],
  valueOptions: ["-f", "--file", "-p", "--project-name", "--profile", "--env-file", "--project-directory"],
  optionsPrecedeSubcommand: true,
  subcommands: [
    RUN_IN_CONTAINER,
    {
      names: ["down", "rm"],
      risks: [{ finding: "deletes-containers", withOption: ["-v", "--volumes", "-f", "--force"] }],
    },
  ],
};

/** Volumes that give a container the host's root, configuration or home directories. */
const HOST_VOLUMES = ["/:/*", "/etc:/*", "/root:/*", "/home:/*"];
const PRIVILEGED: RiskRule = {
  finding: "privileged-container",
  arguments: [
    "--privileged",
    "--pid=host",
    "SYS_ADMIN",
    "--cap-add=SYS_ADMIN",
    "*docker.sock:*",
    ...HOST_VOLUMES.flatMap((volume) => [volume, `-v${volume}`, `--volume=${volume}`]),
  ],
};

const REMOVING_VERBS = ["rm", "rmi", "* rm", "* remove", "compose down"];
/** What a local daemon holds can usually be rebuilt. What a server holds is in use. */
const REMOTE_RISKS: RiskRule[] = [
  { finding: "deletes-containers", verbs: REMOVING_VERBS, onRemoteHost: true },
  { finding: "deletes-containers", verbs: REMOVING_VERBS, test: selectsRemoteDaemon },
  { finding: "deletes-cloud-resource", verbs: ["stop", "kill", "* stop", "* kill"], onRemoteHost: true },
  { finding: "deletes-cloud-resource", verbs: ["service rm", "stack rm", "secret rm", "node rm"] },
];

export const listContainerPrograms = (): ProgramSpec[] => [
  {
    names: ["docker", "podman", "nerdctl"],
    spellings: DOCKER_SPELLINGS,
    behaviors: { deploys: { withOption: ["--push"] } },
    valueOptions: ["-H", "-c", "-l", "--host", "--context", "--config", "--log-level"],
    optionsPrecedeSubcommand: true,
    subcommands: [
      RUN_IN_CONTAINER,
      COMPOSE,
      LOGIN,
      {
        names: ["save", "export"],
        effects: [{ access: "write", options: ["-o", "--output"] }],
        behaviors: { "replaces-content": true },
      },
      { names: ["container"], subcommands: [RUN_IN_CONTAINER] },
    ],
    risks: [
      PRIVILEGED,
      { finding: "deletes-containers", verbs: ["* prune", "volume rm", "volume remove"] },
      {
        finding: "deletes-containers",
        verbs: ["rm", "rmi", "container rm", "image rm"],
        withOption: ["-v", "--volumes", "-f", "--force"],
      },
      ...REMOTE_RISKS,
      { finding: "publishes", verbs: ["push", "image push"] },
      { finding: "publishes", verbs: ["build", "buildx"], withOption: ["--push"] },
    ],
    rules: { forms: DOCKER_FORMS },
    examples: {
      "docker login -u me -p SECRET": "masked",
      "docker run -v /:/host alpine": "container",
      "docker --log-level debug exec db dropdb shop": "destroys-data",
      "docker compose -f a.yml down -v": "container",
      "docker compose -f a.yml down": "none",
    },
  },
  {
    ...COMPOSE,
    names: ["docker-compose", "podman-compose"],
    spellings: DOCKER_SPELLINGS,
    risks: [
      PRIVILEGED,
      { finding: "deletes-containers", verbs: ["down", "rm"], onRemoteHost: true },
      { finding: "publishes", verbs: ["push"] },
    ],
    examples: { "docker-compose down --volumes": "container", "docker-compose up -d": "none" },
  },
  {
    names: ["kubectl", "oc"],
    spellings: KUBECTL_SPELLINGS,
    behaviors: { deploys: { verbs: ["apply", "create", "replace", "patch", "set", "scale", "cp"] } },
    valueOptions: KUBERNETES_OPTIONS,
    subcommands: [
      {
        names: ["exec", "run", "debug"],
        behaviors: { "runs-in-other-file-system": true },
        wraps: { operands: "command", skippedOperandCount: 1 },
      },
      LOGIN,
    ],
    secrets: [{ label: "secret", verbs: ["create secret"], options: ["--from-literal"], separator: "=" }],
    risks: [
      {
        finding: "destroys-infrastructure",
        verbs: ["ns", "namespace", "namespaces", "pv", "pvc", "persistentvolume*"].flatMap((kind) => [
          `delete ${kind}`,
          `delete ${kind}/*`,
          `delete ${kind},*`,
        ]),
        withoutOption: ["--dry-run"],
      },
      {
        finding: "destroys-infrastructure",
        verbs: ["delete"],
        withOption: ["-A", "--all-namespaces"],
        withoutOption: ["--dry-run"],
      },
      {
        finding: "deletes-cloud-resource",
        verbs: ["delete", "drain", "cordon", "replace", "scale", "rollout undo", "rollout restart"],
        withoutOption: ["--dry-run"],
      },
      { finding: "changes-infrastructure", verbs: ["apply", "patch", "set"], withoutOption: ["--dry-run"] },
      {
        finding: "prints-credential",
        verbs: ["get secret", "get secrets", "get secret/*", "get secrets/*"],
        withOption: ["-o", "--output"],
      },
    ],
    examples: {
      "kubectl create secret generic a --from-literal=db=SECRET": "masked",
      "oc login -u me -p SECRET": "masked",
      "kubectl delete ns/shop": "destroys-data",
      "kubectl -n shop exec web -- rm -rf /": "delete-vital",
      "kubectl -n delete get pods": "none",
    },
  },
  {
    names: ["helm"],
    spellings: HELM_SPELLINGS,
    subcommands: [{ names: ["registry"], subcommands: [LOGIN] }],
    valueOptions: KUBERNETES_OPTIONS,
    risks: [
      { finding: "deletes-cloud-resource", verbs: ["uninstall", "delete", "rollback"] },
      { finding: "changes-infrastructure", verbs: ["install", "upgrade"], withoutOption: ["--dry-run"] },
      { finding: "publishes", verbs: ["push"] },
    ],
    examples: {
      "helm --kube-context live uninstall shop": "cloud",
      "helm registry login -p SECRET a.example": "masked",
      "helm list": "none",
    },
  },
];

function selectsRemoteDaemon({ args: [first = ""] }: { args: string[] }): boolean {
  return /^(?:-H|-c$|--host|--context|--remote)/.test(first);
}
