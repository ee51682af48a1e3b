# terraform-aws-modules/s3-bucket/aws
# Its canned statements are left out: they admit only AWS's log delivery, or refuse unencrypted requests.

variable "unmodelled" {}
variable "create_bucket" { default = true }
variable "is_directory_bucket" { default = false }
variable "bucket" { default = null }
variable "bucket_prefix" { default = null }
variable "attach_policy" { default = false }
variable "policy" {}
variable "replication_configuration" { default = {} }

data "aws_caller_identity" "current" {}

resource "aws_s3_bucket" "this" {
  count         = var.create_bucket && !var.is_directory_bucket ? 1 : 0
  bucket        = var.bucket
  bucket_prefix = var.bucket_prefix
}

locals {
  name = var.is_directory_bucket ? var.unmodelled : try(aws_s3_bucket.this[0].id, "")
  arn  = var.is_directory_bucket ? var.unmodelled : try(aws_s3_bucket.this[0].arn, "")
  placeholders_filled = replace(
    replace(replace(var.policy, "_S3_BUCKET_ARN_", local.arn), "_S3_BUCKET_ID_", local.name),
    "_AWS_ACCOUNT_ID_", data.aws_caller_identity.current.account_id,
  )
}

resource "aws_s3_bucket_policy" "this" {
  count  = var.create_bucket && var.attach_policy && var.policy != null ? 1 : 0
  bucket = local.name
  policy = local.placeholders_filled
}

resource "aws_s3_bucket_replication_configuration" "this" {
  count  = var.create_bucket && can(var.replication_configuration.role) ? 1 : 0
  bucket = local.name
  role   = var.replication_configuration.role
}

output "s3_bucket_id" { value = local.name }
output "s3_bucket_arn" { value = local.arn }
