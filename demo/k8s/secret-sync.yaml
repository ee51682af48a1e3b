apiVersion: v1
kind: ServiceAccount
metadata:
  name: secret-sync
  namespace: secrets
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/secret-sync
