import {
  to = awscc_example_widget_set.web_tier
  id = "w-1|$${x}"
}

resource "awscc_example_widget_set" "web_tier" {
  enabled       = false
  widget_set_id = "w-1"
  labels = {
    "CamelCase"       = "x"
    "for"             = "y"
    "k8s.io/$${role}" = "z"
  }
  limit         = 9007199254740993
  name          = "Web tier"
  policy        = "{\"Statement\":[{\"Resource\":\"arn:$${aws:username}\"}]}"
  provider_name = "acme"
  ratio         = -0.10000000000000000000001
  routes = {
    "MainRoute" = {
      ipv_6_count = 2
    }
  }
  rules = [
    {
      "for" = "all"
      id    = "r"
    },
    {
      block = "{}"
    },
  ]
  script             = "echo \"$${HOME}\" %%{ if x } $$${y}\n"
  settings           = "{\"KeepCase\":1.50}"
  target_group_ar_ns = ["a", "b"]
}
