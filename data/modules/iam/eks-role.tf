# terraform-aws-modules/iam/aws//modules/iam-eks-role

variable "create_role" { default = true }
variable "max_session_duration" { default = 43200 }
variable "role_name" { default = null }
variable "role_name_prefix" { default = null }
variable "role_path" { default = "/" }
variable "role_permissions_boundary_arn" { default = null }
variable "allow_self_assume_role" { default = false }
variable "cluster_service_accounts" { default = {} }
variable "assume_role_condition_test" { default = "StringEquals" }
variable "role_policy_arns" { default = {} }

data "aws_partition" "current" {}
data "aws_caller_identity" "current" {}

data "aws_eks_cluster" "named" {
  for_each = var.cluster_service_accounts
  name     = each.key
}

locals {
  iam     = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}"
  issuers = { for name, cluster in data.aws_eks_cluster.named : name => replace(cluster.identity[0].oidc[0].issuer, "https://", "") }
}

module "self" {
  source      = "model::self-trust"
  count       = var.allow_self_assume_role ? 1 : 0
  path        = var.role_path
  name        = var.role_name
  name_prefix = var.role_name_prefix
}

data "aws_iam_policy_document" "trust" {
  source_policy_documents = module.self[*].json

  dynamic "statement" {
    for_each = var.cluster_service_accounts
    iterator = cluster
    content {
      actions = ["sts:AssumeRoleWithWebIdentity"]
      principals {
        type        = "Federated"
        identifiers = ["${local.iam}:oidc-provider/${local.issuers[cluster.key]}"]
      }
      condition {
        test     = var.assume_role_condition_test
        variable = "${local.issuers[cluster.key]}:sub"
        values   = [for account in cluster.value : "system:serviceaccount:${account}"]
      }
    }
  }
}

resource "aws_iam_role" "this" {
  count                = var.create_role ? 1 : 0
  name                 = var.role_name
  name_prefix          = var.role_name_prefix
  path                 = var.role_path
  max_session_duration = var.max_session_duration
  permissions_boundary = var.role_permissions_boundary_arn == "" ? null : var.role_permissions_boundary_arn
  assume_role_policy   = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = var.create_role ? { for key, arn in var.role_policy_arns : key => arn } : {}
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

output "iam_role_arn" { value = try(aws_iam_role.this[0].arn, "") }
output "iam_role_name" { value = try(aws_iam_role.this[0].name, "") }
output "iam_role_path" { value = try(aws_iam_role.this[0].path, "") }
