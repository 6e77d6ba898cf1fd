import random
import string

import pytest
from user import snapshot

from worklore.secrets import redact


def noise(size, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(size).choices(alphabet, k=size - 2)) + "7Q"


SECRETS = [
    ("{}", "ghp_" + noise(36)),
    ("{}", "github_pat_" + noise(22) + "_" + noise(59)),
    ("use {} now", "sk-ant-api03-" + noise(90)),
    ("{}", "sk-proj-" + noise(48)),
    ("{}", "AKIA" + noise(16, string.ascii_uppercase)),
    ("{}", "AIza" + noise(35)),
    ("{}", "ntn_" + noise(46)),
    ("{}", "xoxb-" + noise(40)),
    ("{}", f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(40)}"),
    ("https://discord.com/api/webhooks/123456/{}", noise(60)),
    ("https://hooks.slack.com/services/T0/B0/{}", noise(24)),
    ("postgres://app:{}@db.example/app", "p@ssword"),
    ("Authorization: Bearer {}", noise(32)),
    ("The wifi password is {}.", "hunter2x"),
    ("**API key:** {}", noise(32)),
    ("export DB_PASS={}", noise(11)),
    ('SECRET_KEY = "{}"', "django-k#9x!2@zq$8v(y7u)i3o"),
    ("password={}", "Sup3r(secret)"),
    ("password: {}", "correcthorsebattery"),
    ("curl -u admin:{} localhost", noise(10)),
    ("mysql -u root -p{}", noise(10)),
    ("postgres://u:{}@db/x", "ab/cd12XY"),
    ("AWS_SECRET_ACCESS_KEY {}", noise(40)),
    ("密码：{}", noise(11)),
    ("DB_PASSWORD={}", "correcthorse"),
    ('{{"api_key": "{}"}}', noise(32)),
    ("aws_secret_access_key = {}", noise(40)),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", noise(64)),
]


@pytest.mark.parametrize(("frame", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_masked_once_and_lines_stay_put(frame, secret):
    masked = redact(frame.format(secret))
    assert secret not in masked and "[redacted]" in masked and masked.count("\n") == frame.count("\n")
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in the vault",
        "token = get_token(request)",
        "password = hash_sha256(value)",
        "API_KEY=${API_KEY}",
        "See commit 258d68b6ff5e2244386540f48b48bab90d6ab827 on task-management-and-planning-branch",
        "max_tokens: 200000",
        "MAX_TOKEN=100000",
        "https://example.org:8080/path@v2",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_secret_reaches_no_file_index_or_brief(user, source):
    secret = SECRETS[0][1]
    user.run("remember", f"Deploy with {secret}", "--tag", secret, "--topic", secret)
    user.run("capture", user.talk(f"Save this: the old one was {secret}"))
    user.write(source / "deploy.py", f"deploy = '{secret}'\n")
    user.write("MEMORY.md", f"- Deploy by hand with {secret}\n")
    assert secret not in user.run("search", "deploy") + user.run("brief") + user.run("show", "deploy.py:1")
    holders = {name for name, data in snapshot(user.home).items() if secret.lower().encode()[4:] in data.lower()}
    assert holders == {"talk.jsonl", "app/deploy.py", "worklore/MEMORY.md"}
