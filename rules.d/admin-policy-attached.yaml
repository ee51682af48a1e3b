apiVersion: iam-lint/v1
name: admin-policy-attached
level: warning
summary: AdministratorAccess, or an AWS managed policy as strong, is attached.
help: attach a policy that lists what it needs; if it is meant to administer the account, suppress this and say why
forbidAttachment:
  policies:
    - arn:*:iam::aws:policy/AdministratorAccess
    # Whoever holds one of these can give any role any policy.
    - arn:*:iam::aws:policy/AdministratorAccess-Amplify
    - arn:*:iam::aws:policy/IAMFullAccess
