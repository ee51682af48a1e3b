locals {
  issuer = module.eks.oidc_provider
}

resource "aws_iam_role" "secret_sync" {
  name = "secret-sync"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = module.eks.oidc_provider_arn }
      Condition = {
        StringEquals = {
          "${local.issuer}:aud" = "sts.amazonaws.com"
          "${local.issuer}:sub" = "system:serviceaccount:platform:secret-sync"
        }
      }
    }]
  })
}

resource "aws_iam_role" "ci_runner" {
  name = "ci-runner"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = module.eks.oidc_provider_arn }
      Condition = {
        StringEquals = { "${local.issuer}:sub" = "system:serviceaccount:ci:runner" }
      }
    }]
  })
}

resource "aws_iam_role_policy" "ci_runner" {
  role = aws_iam_role.ci_runner.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect = "Allow"
      Action = "sts:AssumeRole"
      Resource = [
        "arn:aws:iam::111122223333:role/publish-assets",
        "arn:aws:iam::111122223333:role/prod-deploy",
      ]
    }]
  })
}
