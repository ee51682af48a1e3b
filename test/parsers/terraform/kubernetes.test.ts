import { expect, test } from "vitest";
import { evaluated } from "./evaluated.ts";

test("a typed resource reads as its manifest would", () => {
  const { one, read } = evaluated(`resource "kubernetes_deployment_v1" "web" {
  metadata {
    name        = "web"
    annotations = { keep_this = "x" }
  }
  spec {
    template {
      spec {
        service_account_name = "web"
        security_context { fs_group = 1000 }
        container {
          args = ["a"]
          env { name = "A" }
        }
      }
    }
  }
}`);
  expect(one("kubernetes_deployment_v1.web").type).toBe("apps/Deployment");
  expect(read("kubernetes_deployment_v1.web")).toEqual({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", annotations: { keep_this: "x" }, namespace: "default" },
    spec: {
      template: {
        spec: {
          serviceAccountName: "web",
          securityContext: { fsGroup: 1000 },
          containers: [{ args: ["a"], env: [{ name: "A" }] }],
        },
      },
    },
  });
});

test("manifests give objects of their own kind", () => {
  const { resources, read } = evaluated(`resource "kubernetes_manifest" "a" {
  manifest = { apiVersion = "v1", kind = "ServiceAccount", metadata = { name = "a", namespace = "ci" } }
}
resource "kubectl_manifest" "b" {
  override_namespace = "ops"
  yaml_body          = <<-YAML
    apiVersion: batch/v1
    kind: Job
    metadata:
      name: \${"b"}
  YAML
}
resource "kubernetes_config_map_v1_data" "c" {
  metadata { name = "aws-auth" }
}`);
  expect(resources.map(({ type }) => type)).toEqual(["ServiceAccount", "batch/Job", "ConfigMap"]);
  expect(read("kubectl_manifest.b", "metadata")).toEqual({ name: "b", namespace: "ops" });
});
