# terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts

variable "create" { default = true }
variable "name" {}
variable "use_name_prefix" { default = true }
variable "path" { default = "/" }
variable "max_session_duration" { default = null }
variable "permissions_boundary" { default = null }
variable "policies" { default = {} }
variable "create_inline_policy" { default = false }
variable "inline_policy_permissions" { default = null }
variable "source_inline_policy_documents" { default = [] }
variable "override_inline_policy_documents" { default = [] }
variable "unmodelled" {}
variable "oidc_providers" { default = {} }
variable "trust_condition_test" { default = "StringEquals" }
variable "create_policy" { default = true }
variable "permissions" { default = null }
variable "source_policy_documents" { default = [] }
variable "override_policy_documents" { default = [] }
variable "attach_aws_gateway_controller_policy" { default = false }
variable "attach_cert_manager_policy" { default = false }
variable "attach_cluster_autoscaler_policy" { default = false }
variable "attach_ebs_csi_policy" { default = false }
variable "attach_efs_csi_policy" { default = false }
variable "attach_mountpoint_s3_csi_policy" { default = false }
variable "attach_external_dns_policy" { default = false }
variable "attach_external_secrets_policy" { default = false }
variable "attach_fsx_lustre_csi_policy" { default = false }
variable "attach_fsx_openzfs_csi_policy" { default = false }
variable "attach_load_balancer_controller_policy" { default = false }
variable "attach_load_balancer_controller_targetgroup_binding_only_policy" { default = false }
variable "attach_amazon_managed_service_prometheus_policy" { default = false }
variable "attach_velero_policy" { default = false }
variable "attach_vpc_cni_policy" { default = false }
variable "attach_node_termination_handler_policy" { default = false }
variable "attach_cloudwatch_observability_policy" { default = false }

locals {
  canned = anytrue([
    var.attach_aws_gateway_controller_policy,
    var.attach_cert_manager_policy,
    var.attach_cluster_autoscaler_policy,
    var.attach_ebs_csi_policy,
    var.attach_efs_csi_policy,
    var.attach_mountpoint_s3_csi_policy,
    var.attach_external_dns_policy,
    var.attach_external_secrets_policy,
    var.attach_fsx_lustre_csi_policy,
    var.attach_fsx_openzfs_csi_policy,
    var.attach_load_balancer_controller_policy,
    var.attach_load_balancer_controller_targetgroup_binding_only_policy,
    var.attach_amazon_managed_service_prometheus_policy,
    var.attach_velero_policy,
    var.attach_vpc_cni_policy,
    var.attach_node_termination_handler_policy,
    var.attach_cloudwatch_observability_policy,
  ])
  own = var.permissions != null || length(var.source_policy_documents) + length(var.override_policy_documents) > 0
}

module "trust" {
  source         = "model::service-account-trust"
  oidc_providers = var.oidc_providers
  test           = var.trust_condition_test
}

resource "aws_iam_role" "this" {
  count                = var.create ? 1 : 0
  name                 = var.use_name_prefix ? null : var.name
  name_prefix          = var.use_name_prefix ? "${var.name}-" : null
  path                 = var.path
  max_session_duration = var.max_session_duration
  permissions_boundary = var.permissions_boundary
  assume_role_policy   = module.trust.json
}

resource "aws_iam_role_policy_attachment" "given" {
  for_each   = var.create ? var.policies : {}
  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}

module "inline" {
  source        = "model::statements"
  statements    = var.inline_policy_permissions
  keys_are_sids = true
  sources       = var.source_inline_policy_documents
  overrides     = var.override_inline_policy_documents
}

resource "aws_iam_role_policy" "inline" {
  count  = var.create && var.create_inline_policy ? 1 : 0
  role   = aws_iam_role.this[0].name
  policy = module.inline.json
}

module "own" {
  source        = "model::statements"
  statements    = var.permissions
  keys_are_sids = true
  sources       = var.source_policy_documents
  overrides     = var.override_policy_documents
}

resource "aws_iam_policy" "this" {
  count  = var.create && var.create_policy && local.own ? 1 : 0
  policy = module.own.json
}

resource "aws_iam_role_policy_attachment" "this" {
  count      = var.create && var.create_policy && local.own ? 1 : 0
  role       = aws_iam_role.this[0].name
  policy_arn = aws_iam_policy.this[0].arn
}

resource "aws_iam_role_policy_attachment" "canned" {
  count      = var.create && local.canned ? 1 : 0
  role       = aws_iam_role.this[0].name
  policy_arn = var.unmodelled
}

output "arn" { value = try(aws_iam_role.this[0].arn, null) }
output "name" { value = try(aws_iam_role.this[0].name, null) }
output "path" { value = try(aws_iam_role.this[0].path, null) }
