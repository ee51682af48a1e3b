# A trust policy for service accounts, given per OIDC provider as "namespace:name".

variable "oidc_providers" { default = {} }
variable "test" { default = "StringEquals" }
variable "sources" { default = [] }

data "aws_iam_policy_document" "this" {
  source_policy_documents = var.sources

  dynamic "statement" {
    for_each = var.oidc_providers
    iterator = it
    content {
      actions = ["sts:AssumeRoleWithWebIdentity"]
      principals {
        type        = "Federated"
        identifiers = [it.value.provider_arn]
      }
      condition {
        test     = var.test
        variable = "${replace(it.value.provider_arn, "/^(.*provider/)/", "")}:sub"
        values   = [for account in it.value.namespace_service_accounts : "system:serviceaccount:${account}"]
      }
      condition {
        test     = var.test
        variable = "${replace(it.value.provider_arn, "/^(.*provider/)/", "")}:aud"
        values   = ["sts.amazonaws.com"]
      }
    }
  }
}

output "json" { value = data.aws_iam_policy_document.this.json }
