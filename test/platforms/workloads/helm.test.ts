import { expect, test } from "vitest";
import { lintFiles, loadFiles } from "../../support/index.ts";
import { arn, KEY, object, tokenUses } from "../../support/manifests.ts";

const annotations = { [KEY]: arn("dns") };
const values = { serviceAccount: { name: "sync", annotations } };
const yaml = `serviceAccount:\n  name: sync\n  annotations:\n    ${KEY}: ${arn("dns")}\n`;
const SET_NAME = String.raw`serviceAccount.annotations.eks\.amazonaws\.com/role-arn`;
const set = `name = ${JSON.stringify(SET_NAME)}\n value = "${arn("dns")}"`;

const release = (body: string) =>
  `resource "helm_release" "dns" {\n name = "dns"\n namespace = "net"\n chart = "app"\n ${body}\n}`;
const argoSpec = (source: object) => ({ destination: { namespace: "net" }, source });
const argo = (helm: object, source: object = { chart: "app" }) =>
  object("argoproj.io/v1alpha1", "Application", { name: "dns" }, { spec: argoSpec({ ...source, helm }) });
const flux = (spec: object) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", { name: "dns", namespace: "net" }, { spec });
const named = 'values = ["serviceAccount: { name: sync }"]';

test.for(
  Object.entries({
    "a heredoc": { "main.tf": release(`values = [<<-E\n${yaml}E\n]`) },
    yamlencode: { "main.tf": release(`values = [yamlencode(${JSON.stringify(values)})]`) },
    "a file": { "main.tf": release('values = [file("values.yaml")]'), "values.yaml": yaml },
    "a template file": {
      "main.tf": release('values = [templatefile("values.yaml", { name = "sync" })]'),
      "values.yaml": yaml.replace("sync", "${name}"),
    },
    "set blocks": { "main.tf": release(`${named}\n set {\n ${set}\n}`) },
    "a set list": { "main.tf": release(`${named}\n set = [{\n ${set}\n}]`) },
    "values below unknown ones": {
      "main.tf": `variable "more" {}\n${release(`values = [<<-E\n${yaml}E\n, var.more]`)}`,
    },
    "Argo CD's values": { "a.yaml": argo({ values: yaml }) },
    "Argo CD's valuesObject": { "a.yaml": argo({ valuesObject: values, values: "ignored: true" }) },
    "Argo CD's parameters": {
      "a.yaml": argo({
        values: yaml.replace("role/dns", "role/old"),
        parameters: [{ name: SET_NAME, value: arn("dns") }],
      }),
    },
    "Argo CD's local chart": {
      "a.yaml": argo({ valueFiles: ["prod.yaml"] }, { path: "chart" }),
      "chart/Chart.yaml": "name: app",
      "chart/values.yaml": yaml.replace("sync", "other"),
      "chart/prod.yaml": "serviceAccount: { name: sync }",
    },
    "Argo CD's second source": {
      "a.yaml": object(
        "argoproj.io/v1alpha1",
        "Application",
        { name: "dns" },
        {
          spec: {
            destination: { namespace: "net" },
            sources: [{ chart: "app", helm: { valueFiles: ["$own/env/dns.yaml"] } }, { ref: "own" }],
          },
        },
      ),
      "env/dns.yaml": yaml,
    },
    "an ApplicationSet's list": {
      "a.yaml": object(
        "argoproj.io/v1alpha1",
        "ApplicationSet",
        { name: "dns" },
        {
          spec: {
            generators: [{ list: { elements: [{ account: "sync" }] } }],
            template: {
              spec: argoSpec({ chart: "app", helm: { values: yaml.replace("sync", "{{ .account }}") } }),
            },
          },
        },
      ),
    },
    "Flux's values": { "a.yaml": flux({ values }) },
    "Flux's generated ConfigMap": {
      "kustomization.yaml":
        "resources: [a.yaml]\nconfigMapGenerator: [{ name: dns, files: [values.yaml=own.yaml] }]",
      "a.yaml": flux({ valuesFrom: [{ kind: "ConfigMap", name: "dns" }] }),
      "own.yaml": yaml,
    },
    helmCharts: {
      "kustomization.yaml": "namespace: net\nhelmCharts: [{ name: app, valuesFile: v.yaml }]",
      "v.yaml": yaml,
    },
    serviceAccountAnnotations: {
      "a.yaml": flux({
        values: { rbac: { serviceAccountName: "sync", serviceAccountAnnotations: annotations } },
      }),
    },
    "an extra object": {
      "a.yaml": flux({
        values: { extraObjects: [{ kind: "ServiceAccount", metadata: { name: "sync", annotations } }] },
      }),
    },
  }),
)("finds the account in %s", ([, files]) => {
  expect(tokenUses(files)).toEqual(["net:sync dns"]);
});

test("a values file by itself has an unknown namespace", () => {
  expect(tokenUses({ "values.yaml": yaml })).toEqual(["‹namespace›:sync dns"]);
});

test("Flux's targetNamespace and a chart's namespaceOverride move the account", () => {
  expect(tokenUses({ "a.yaml": flux({ values, targetNamespace: "edge" }) })).toEqual(["edge:sync dns"]);
  expect(tokenUses({ "a.yaml": flux({ values: { ...values, namespaceOverride: "own" } }) })).toEqual([
    "own:sync dns",
  ]);
});

test("an account that the chart does not create takes no annotation", () => {
  expect(
    tokenUses({ "a.yaml": flux({ values: { serviceAccount: { create: false, annotations } } }) }),
  ).toEqual([]);
});

const unnamed = { serviceAccount: { annotations } };

test.for([
  ["external-dns", unnamed, "dns-external-dns"],
  ["external-dns", { ...unnamed, nameOverride: "dns" }, "dns"],
  ["cert-manager", { ...unnamed, fullnameOverride: "certs" }, "certs"],
  ["cluster-autoscaler", { rbac: unnamed }, "dns-aws-cluster-autoscaler"],
  ["aws-ebs-csi-driver", { controller: unnamed }, "ebs-csi-controller-sa"],
  ["own", unnamed, "‹name that the chart gives it›"],
] as const)("the default name in chart %s", ([chart, valuesObject, name]) => {
  expect(tokenUses({ "a.yaml": argo({ valuesObject }, { chart }) })).toEqual([`net:${name} dns`]);
});

test("a set_sensitive value is never shown", () => {
  const { findings } = lintFiles({
    "main.tf": release(`set_sensitive {\n ${set.replace(arn("dns"), "hunter2")}\n}`),
  });
  expect(findings.map(({ rule }) => rule)).toEqual(["invalid-role-annotation"]);
  expect(JSON.stringify(findings)).not.toContain("hunter2");
});

test("inline values that name a role and are not YAML do not look clean", () => {
  const { findings } = lintFiles({ "a.yaml": argo({ values: `${yaml}  labels: [` }) });
  expect(findings.map(({ rule }) => rule)).toEqual(["unreadable-file"]);
});

test("values that depend on a switch are read in each of their forms", () => {
  const switched = yaml.replace(arn("dns"), `"\${var.irsa ? "${arn("dns")}" : ""}"`);
  const { graph } = loadFiles({
    "main.tf": `variable "irsa" {}\n${release(`values = [<<-E\n${switched}E\n]`)}`,
  });
  expect(graph.facts("relationship").map(({ caller }) => caller.label)).toEqual(["ServiceAccount net/sync"]);
});
