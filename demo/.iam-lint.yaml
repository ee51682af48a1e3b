accounts:
  - id: "111122223333"
    paths: ["**"]
deployers:
  - arn:aws:iam::111122223333:role/atlantis
