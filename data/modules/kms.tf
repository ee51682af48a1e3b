# terraform-aws-modules/kms/aws

variable "create" { default = true }
variable "policy" { default = null }
variable "enable_default_policy" { default = true }
variable "key_statements" { default = null }
variable "source_policy_documents" { default = [] }
variable "override_policy_documents" { default = [] }
variable "enable_route53_dnssec" { default = false }
variable "key_owners" { default = [] }
variable "key_administrators" { default = [] }
variable "key_users" { default = [] }
variable "key_service_users" { default = [] }
variable "key_service_roles_for_autoscaling" { default = [] }
variable "key_symmetric_encryption_users" { default = [] }
variable "key_hmac_users" { default = [] }
variable "key_asymmetric_public_encryption_users" { default = [] }
variable "key_asymmetric_sign_verify_users" { default = [] }

data "aws_partition" "current" {}
data "aws_caller_identity" "current" {}

locals {
  root  = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}:root"
  crypt = ["Encrypt", "Decrypt", "ReEncrypt*", "DescribeKey"]
  manage = [
    "Create*", "Delete*", "Describe*", "Disable*", "Enable*", "Get*", "List*", "Put*", "Revoke*", "Update*",
    "CancelKeyDeletion", "ImportKeyMaterial", "ReplicateKey", "ScheduleKeyDeletion", "TagResource", "UntagResource",
  ]
  # Keyed by Sid, which the caller's override documents refer to.
  grants = {
    Default                         = { to = var.enable_default_policy ? [local.root] : [], may = ["*"] }
    KeyOwner                        = { to = var.key_owners, may = ["*"] }
    KeyAdministration               = { to = var.key_administrators, may = local.manage }
    KeyUsage                        = { to = var.key_users, may = concat(local.crypt, ["GenerateDataKey*"]) }
    KeySymmetricEncryption          = { to = var.key_symmetric_encryption_users, may = concat(local.crypt, ["GenerateDataKey*"]) }
    KeyServiceRolesASG              = { to = var.key_service_roles_for_autoscaling, may = concat(local.crypt, ["GenerateDataKey*"]) }
    KeyAsymmetricPublicEncryption   = { to = var.key_asymmetric_public_encryption_users, may = concat(local.crypt, ["GetPublicKey"]) }
    KeyAsymmetricSignVerify         = { to = var.key_asymmetric_sign_verify_users, may = ["Sign", "Verify", "GetPublicKey", "DescribeKey"] }
    KeyHMAC                         = { to = var.key_hmac_users, may = ["GenerateMac", "VerifyMac", "DescribeKey"] }
    KeyServiceUsage                 = { to = var.key_service_users, may = ["CreateGrant", "ListGrants", "RevokeGrant"], for_aws = true }
    KeyServiceRolesASGPersistentVol = { to = var.key_service_roles_for_autoscaling, may = ["CreateGrant"], for_aws = true }
    Route53DnssecService            = { to = var.enable_route53_dnssec ? ["dnssec-route53.amazonaws.com"] : [], may = ["Sign", "GetPublicKey", "DescribeKey"], type = "Service" }
  }
}

module "given" {
  source     = "model::statements"
  statements = var.key_statements
  sources    = var.source_policy_documents
}

data "aws_iam_policy_document" "this" {
  source_policy_documents   = [module.given.json]
  override_policy_documents = var.override_policy_documents

  dynamic "statement" {
    for_each = { for sid, grant in local.grants : sid => grant if length(grant.to) > 0 }
    iterator = grant
    content {
      sid       = grant.key
      actions   = [for action in grant.value.may : "kms:${action}"]
      resources = ["*"]
      principals {
        type        = try(grant.value.type, "AWS")
        identifiers = grant.value.to
      }
      dynamic "condition" {
        for_each = can(grant.value.for_aws) ? [1] : []
        content {
          test     = "Bool"
          variable = "kms:GrantIsForAWSResource"
          values   = ["true"]
        }
      }
    }
  }
}

resource "aws_kms_key" "this" {
  count  = var.create ? 1 : 0
  policy = var.policy == null ? data.aws_iam_policy_document.this.json : var.policy
}

output "key_arn" { value = try(aws_kms_key.this[0].arn, null) }
output "key_id" { value = try(aws_kms_key.this[0].key_id, null) }
