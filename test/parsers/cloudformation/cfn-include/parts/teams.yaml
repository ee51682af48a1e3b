owner: platform
with-dash: { inner: 1 }
teams:
  - { name: red, tier: gold, accounts: ["111111111111", "222222222222"] }
  - { name: blue, tier: silver, accounts: ["333333333333"] }
  - { name: green, tier: gold }
regions: { eu: { code: eu-west-1 }, us: { code: us-east-1 } }
