accounts:
  - id: "111122223333"
    paths: ["**"]
repository: example/shop
