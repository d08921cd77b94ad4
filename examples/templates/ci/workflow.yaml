# A workflow of GitHub Actions that tests a template in each pull request.
#
# The test runs the pull request's Terraform with Coder's rights, which reach Coder's database and every home. So it is
# never for forks: keep the condition below, and don't change the trigger to pull_request_target.
name: Test the template
on:
  pull_request:
    paths: [pod/**]
permissions:
  contents: read
concurrency:
  group: template-test-${{ github.ref }}
  cancel-in-progress: true
jobs:
  test:
    if: github.event.pull_request.head.repo.full_name == github.repository
    # A runner in the cluster that has coderplane, and the ServiceAccount of rbac.yaml. Let no public repository use it,
    # since a fork's pull request can edit this file.
    runs-on: template-test
    steps:
      - uses: actions/checkout@v5
      - run: exec coderplane template test pod -n coder
