"""Each rule of redaction, with the case on either side of it. What stands between « and » is to be masked."""

import re

import pytest

from worklore import secrets
from worklore.secrets import looks

R24 = "Zq8Xv2Kp9Wm4Tn7Rb3Yc6Hd1"
R16 = R24[:16]
R32 = R24 + "Fg5Js0Lw"
HASH = "258d68b6ff5e2244386540f48b48bab90d6ab827"
UUID = "3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d"

NAMES = [
    f"İstanbul has the token «{R24}»",
    "a token, and a token=«Zq8Xv2Kp9W» and a token=«Tn7Rb3Yc6H» too",
    "secret_token_name, then password=«hunter2x»",
    "password_file=hunter2x",
    "STRIPE_KEY=«Zq8Xv2Kp9W»",
    "KEY=Zq8Xv2Kp9W",
    "stripe_key=Zq8Xv2Kp9W",
    "my_signing_key=«Zq8Xv2Kp9W»",
    "signing_seed_key=«Zq8Xv2Kp9W»",
    "Use the Signing key: «Zq8Xv2Kp9W»",
    "signing.key: Zq8Xv2Kp9W",
    "signing needs key: Zq8Xv2Kp9W",
    "SIGNING_SALT=Zq8Xv2Kp9W",
    "password_prod=«Zq8Xv2Kp9W»",
    f"public_key={R24}",
    f"the public key: {R24}",
    f"host_secret=«{R24}»",
    f"salt=«{R24}»",
    f"key_prod=«{R24}»",
    f"keyboard={R24}",
    f"61 tokens: {R24}",
    f"build 61 token: «{R24}»",
    f"the tokens: «{R24}»",
]
JOINTS = [
    "mysql --password «marigold»",
    "mysql --password=«marigold»",
    "my password marigold",
    "Password=«marigold»",
    "pASSWORD=marigold",
    "login(password=marigold)",
    "host=db; password=«marigold»",
    "db.password=«marigold»",
    "https://x.example/?password=«mari-gold»&b2=1",
    "PASSWORD=«mari&g0ld»",
    "password: marigold",
    "PASSWORD: «marigold»",
    "The PASSWORD is marigold",
    '("password", "«hunter2x»")',
    '("password", "username")',
    '("password", "sha256")',
    "PASSWORD=«marigold».",
    "PASSWORD=«marigold**»",
    "**password: «hunter2x»**",
    "(password: «hunter2x»)",
    "password: «h2unter{x}»",
]
PASSWORDS = [
    "PASSWORD=abc",
    "PASSWORD=«abcd»",
    "PASSWORD=«1234»",
    "PASS=1234",
    "PASS=«abcd»",
    "password = settings.db_password2",
    'password = "«mari.gold»"',
    'PASSWORD="mari.gold"',
    'password = "«correct horse»"',
    'password = "«Marigold»"',
    'password = "Try again"',
    'password = ", try again"',
    'password = "wrong Password given"',
    "WITH PASSWORD '«marigold»'",
    "the passwd 'marigold'",
    "the password 'mari gold'",
    "the password '-marigold'",
    'pass: "marigold"',
    'pass: "mari g0ld"',
    "pass: «hunter2x»",
    "PASS: marigold",
    "pass: 123456",
    "We pass hunter2x along",
    "password: größe123x",
    "password: 12345",
    "password: «123456»",
    "password: correcthorsebat",
    "password: «correcthorsebatt»",
    "password correcthorsebattery",
    "password: ab1cd",
    "password: «ab1cde»",
    "password: argon2id",
    "password: 128bits",
    "password: new_password2",
    "password: «Zq8_Xv2Kpw»",
    "password: Zq8_Xv2Kp",
    "password: «Zq8/Xv2Kp9W»",
    "password: Zq8/Xv2.Kp9W",
    "password: Zqx/XvKpzWq",
    "password: login/step2",
    "password: «mari!gold»",
    "password: «ZqxXvKpzWq»",
    "PASSWORD=none",
    "PASSWORD=-----",
    "PASSWORD=~/keys",
    "PASSWORD=your-own",
]
CREDENTIALS = [
    "API_TOKEN=«abcdef»",
    "API_TOKEN=abcde",
    "API_TOKEN=123456",
    "API_TOKEN: abcdef",
    "Token=abcdef",
    "API_CREDS=abcdef",
    "API_TOKEN=größenwahn",
    'API_TOKEN="two words"',
    "API_TOKEN=settings.token",
    'secret = "«open-the-gate»"',
    'secret = "«open-the-gat»"',
    'secret = "open-the-ga"',
    "secret = open-the-gate",
    'The secret is "open-the-gate"',
    'token = "open-the-gate"',
    "token = «Marigold2026»",
    "token = Marigold202",
    "token = marigold2026",
    "token = MarigoldGarden",
    "token = Marigold-2026",
    "token = marigold2Garden",
    "token = «zq8xv2kp9w»",
    "token = zq8xv2kp9",
    f"api_token «{R16}»",
    f"api_token {R16[:15]}",
    f"api_token {HASH}",
    f"api_token «{HASH[:39]}»",
    f"api_token «{R32}Zq8Xv2Kp»",
    f"api_token {UUID}",
    "api_token marigoldgardenparty",
]
HINTS = [
    f"salt=«{R16}»",
    f"salt={R16[:15]}",
    f"salt={UUID}",
    f"salt={R16}!x",
    "salt=marigoldgardenparty",
    f"salt=«{HASH}»",
    f"The salt is {HASH}",
    f"The salt is «{R24}»",
    f"Session={HASH}",
]
NEARBY = [
    f"here is the token, for staging: «{R24}»",
    f"here is the api_token, for staging: {R24}",
    f"we pass it on, as {R24}",
    f"add salt, as in {R24}",
    f"the token, {'and so on, ' * 7}«{R24}»",
    f"the token, {'and so on, ' * 8}{R24}",
    f"the token, since commit {R24}",
    f"the token, since {HASH}",
    "the token, as in Zq8Xv2Kp-9Wm4Tn7R-b3Yc6Hd1",
    f"the token, as in {R16}/Ab1",
    "the token, as in ZqxXvKpzWqmTnRbYcHd",
    "the token, as in marigoldgardenparty2026",
]
BARE = [
    f"try «{R32}» now",
    f"try {R32[:31]} now",
    f"try {R32.lower()} now",
    f"try {R32.upper()} now",
    f"try {re.sub('[0-9]', 'x', R32)} now",
    f"try {R32 * 10} now",
    f"its hash: {R32}",
    f"try sha512-{R32} now",
    f"try images/{R32} now",
    f"try «live_{R32}» now",
    f"try live_{R32[:29]} now",
    f"try «live_{R32[:30]}» now",
    f"try {R32[:13]}-{R32[13:26]}-{R32[26:]} now",
    f"try «{R32[:14]}-{R32[14:28]}-{R32[28:]}» now",
    f"try Build-{HASH} now",
    f"try build2-{HASH.upper()} now",
    "clone https://deployment-user@git.example.org",
    "mysql://shop:${PASSWORD}@db/shop",
    f"use token=«{R24}», and then «{R24}» again",
]


@pytest.mark.parametrize("marked", [*NAMES, *JOINTS, *PASSWORDS, *CREDENTIALS, *HINTS, *NEARBY, *BARE])
def test_just_the_secret_is_masked(marked):
    assert secrets.redact(re.sub("[«»]", "", marked)) == re.sub("«.*?»", secrets.MASK, marked)


@pytest.mark.parametrize(
    ("value", "is_random"),
    [
        ("Zq8Xv2Kp", True),
        ("Zq8Xv2K", False),
        ("ababab11", False),
        ("8402917365", False),
        ("utf8-v2-2026-Shop", False),
        ("HTTPS-xkcd2-Srv", False),
        ("xkcdqz-v2-2026", True),
        ("xKcD-v2-2026", True),
        ("2xkcd-v2-2026", True),
        ("marigold7-v2-2026", False),
        ("ToolSearch20251119Param", False),
        ("theOldRedFox1", False),
        ("abOdEfGi12", True),
    ],
)
def test_a_name_is_told_from_a_random_value(value, is_random):
    assert looks.is_random(value) is is_random


@pytest.mark.parametrize(
    ("value", "is_distinctive"),
    [
        ("ab1cd", False),
        ("ab1cde", True),
        ("ab1\ncde", False),
        ("a!1#b%2", False),
        ("x1" * 251, False),
        ("postgres", False),
        ("correcthorse", True),
        ("correcthors", False),
        ("shop-db-2", False),
        ("correct-horse-batter", True),
        ("correct-horse-batte", False),
        ("CORRECT_HORSE_BATTERY", False),
        ("Zq8-Xv2Kp9W", True),
    ],
)
def test_only_a_distinctive_value_is_masked_where_it_stands_bare(value, is_distinctive):
    assert looks.is_distinctive(value) is is_distinctive
