# A trust statement that admits only the role's own sessions.

variable "path" { default = "/" }
variable "name" { default = null }
variable "name_prefix" { default = null }

data "aws_partition" "current" {}
data "aws_caller_identity" "current" {}

locals {
  iam  = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}"
  name = var.name == null ? "${var.name_prefix}*" : var.name
}

data "aws_iam_policy_document" "this" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "AWS"
      identifiers = ["*"]
    }
    condition {
      test     = "ArnLike"
      variable = "aws:PrincipalArn"
      values   = ["${local.iam}:role${var.path}${local.name}"]
    }
  }
}

output "json" { value = data.aws_iam_policy_document.this.json }
