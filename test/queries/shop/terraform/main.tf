locals {
  issuer = "oidc.eks.eu-west-1.amazonaws.com/id/SHOP"
}

resource "aws_iam_role" "runner" {
  name = "ci-runner"
  assume_role_policy = jsonencode({
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/${local.issuer}" }
      Condition = { StringEquals = { "${local.issuer}:sub" = "system:serviceaccount:ci:runner" } }
    }]
  })
}

resource "aws_iam_role_policy" "runner" {
  role = aws_iam_role.runner.id
  policy = jsonencode({
    Statement = [
      { Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::shop-cache/*" },
      { Effect = "Deny", Action = "s3:*", Resource = "arn:aws:s3:::shop-cache/keys/*" },
      { Effect = "Allow", Action = "sqs:SendMessage", Resource = var.queue },
      { Effect = "Allow", Action = "sts:AssumeRole", Resource = "arn:aws:iam::111122223333:role/*" },
    ]
  })
}

variable "queue" {}

resource "aws_iam_role" "reports" {
  name                = "reports"
  managed_policy_arns = ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
  assume_role_policy = jsonencode({
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:AssumeRole", "sts:TagSession"]
      Principal = { Service = "pods.eks.amazonaws.com" }
    }]
  })
}

resource "aws_eks_pod_identity_association" "reports" {
  cluster_name    = "shop"
  namespace       = "finance"
  service_account = "reports"
  role_arn        = aws_iam_role.reports.arn
}

resource "aws_s3_bucket_policy" "assets" {
  bucket = "shop-assets"
  policy = jsonencode({
    Statement = [
      { Effect = "Allow", Action = "s3:PutObject", Resource = "arn:aws:s3:::shop-assets/partner/*", Principal = { AWS = "777788889999" } },
      { Effect = "Deny", Action = "s3:*", Resource = "arn:aws:s3:::shop-assets/*", Principal = "*", Condition = { Bool = { "aws:SecureTransport" = "false" } } },
    ]
  })
}
