//! What is masked, and what is left, in many languages' syntax.

use super::samples::*;
use super::*;
use crate::knowledge::issuers::ISSUERS;
use crate::knowledge::password_places::PLACES;

/// Fills in a sample of the table of issuers.
fn made_up(sample: &str, random: &mut fastrand::Rng) -> String {
    let mut key = String::new();
    for (position, piece) in sample.split(['<', '>']).enumerate() {
        if position % 2 == 0 {
            key += piece;
            continue;
        }
        for _ in 0..piece[1..].parse().unwrap() {
            key.push(match &piece[..1] {
                "d" => random.digit(10),
                "h" => random.digit(16),
                "c" => random.digit(36).to_ascii_uppercase(),
                _ => random.alphanumeric(),
            });
        }
    }
    key
}

#[test]
fn each_issuers_sample_is_masked_and_named() {
    let random = &mut fastrand::Rng::with_seed(1);
    for issuer in ISSUERS {
        for prefix in issuer.prefixes {
            let key = format!("{prefix}{}", made_up(issuer.sample, random));
            let expected = Secret {
                range: 4..4 + key.len(),
                kind: SecretKind::Issued(issuer.name),
            };
            assert_eq!(find(&format!("got {key}.")), [expected], "{prefix}");
        }
    }
}

#[test]
fn each_places_sample_is_masked() {
    for place in PLACES {
        for password in ["opensesame", "Tulpe42!x"] {
            let text = place.sample.replace('§', password);
            assert_eq!(mask(&text), place.sample.replace('§', MASK));
        }
    }
}

#[test]
fn a_hexadecimal_key_is_masked_where_it_is_no_hash() {
    for text in [
        "wss://rpc.example.net/ws/v3/§",
        "POST https://ci.example.net/hooks/§/run failed",
        "see https://api.example.net/feed/§?format=json",
        "region;north\nmaps_api_token,§\n",
        "wpa_psk=§",
    ] {
        assert_eq!(mask(&text.replace('§', HEX)), text.replace('§', MASK));
    }
    assert_eq!(mask(&format!("made acme_live_{HEX}")), "made [redacted]");
    let forty = format!("{}5e1f09ab", &HEX[..32]);
    assert_eq!(mask(&format!("made acme_{forty}")), "made [redacted]");
    for hash in [format!("commit_{forty}"), format!("release-{forty}")] {
        assert_eq!(mask(&hash), hash);
    }
    for text in [
        "https://gist.github.com/ann/§",
        "https://cdn.example.net/img/§.png",
        "https://scan.example.net/tx/§",
        "md5_§ §",
    ] {
        let text = text.replace('§', HEX);
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn searches_prose_and_the_names_of_tools_stay() {
    for text in [
        r#"grep -rn "password=" src --include="*.py""#,
        r#"grep -E "api_key=[A-Za-z0-9]{32}|secret=|token=" ."#,
        r#"grep -i 'password:\|secret:' a.yml"#,
        "git grep -n 'DB_PASSWORD=changeme' && rg password 'docs'",
        "grep -e --password README.md",
        "The --username and --password options are not used here.",
        "Pass --password when the server asks, or use --api-key instead.",
        "cX7kQ20mcp0getPRsV2ByID cB4-Zq0mcp0s3_list context7__get-library-docs",
        "docker run --name mongo -p 27017:27017 mongo",
    ] {
        assert_eq!(mask(text), text);
    }
    assert_eq!(
        mask("grep -c x a | DB_PASSWORD=letmein ./load"),
        "grep -c x a | DB_PASSWORD=[redacted] ./load"
    );
}

#[test]
fn only_what_is_named_and_can_be_live_is_real() {
    let guesses =
        format!("key: {HEX}\n{RANDOM}\nacme_{HEX}\npassword=letmein\nlogin(a, 'tulip7harbour')");
    assert_eq!((find(&guesses).len(), find_real(&guesses)), (5, vec![]));
    for text in [github(), private_key(), format!("api_key = '{HEX}'")] {
        assert_eq!(find_real(&text), find(&text));
        assert_eq!(find(&text).len(), 1);
    }
}

#[test]
fn a_secret_is_seen_wherever_a_long_text_is_cut() {
    for filler in [(256 << 10) - 20, (252 << 10) - 20, 600_000] {
        let text = format!("{} {} {}", ";".repeat(filler), github(), "é".repeat(9000));
        assert!(holds_a_real_one(&text));
    }
    assert!(!holds_a_real_one(&"é".repeat(600_000)));
}

#[test]
fn any_text_gives_ranges_in_order_and_keeps_its_lines() {
    #[rustfmt::skip]
    let pieces = [
        "password", "API_KEY", "--token", "key", "密码", "é", " ", "\n", "\\n", "\\", "\"", "'", "=", ":", ",", "(", "[", "|",
        "/", ".", "_", ">", "</", "://", "@tcp(", "login(", "zip -P", "ghp_", "\x1b[1m", " is ", "Bearer ", RANDOM, HEX,
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..12).filter_map(|_| random.choice(pieces)).collect();
        let found = find(&text);
        assert!(found.is_sorted_by(|a, b| a.range.end <= b.range.start));
        for real in find_real(&text) {
            assert!(
                found.iter().any(|it| it.range.contains(&real.range.start)),
                "{text}"
            );
        }
        assert_eq!(
            mask(&text).matches('\n').count(),
            text.matches('\n').count()
        );
    }
}

#[test]
fn masks_each_kind_and_keeps_what_is_around_it() {
    for (before, secret, after) in [
        ("gh auth ", &*github(), "."),
        ("echo ", RANDOM, " | login"),
        ("psql postgres://app:", "s3cr@t", "@db/shop"),
        ("redis://:", "hunter", "@cache"),
        ("git clone https://", HEX, "@host/me/repo"),
        ("dsn = \"app:", "hunter", "@tcp(db:3306)/shop\""),
        ("DB_PASSWORD=", "letmein", " ./start"),
        ("{\"apiKey\": \"", "0f3a9c1e77b2", "\"}"),
        ("password = '", "two words", "'"),
        ("secret_key: ", "9f8e7d6c5b", ""),
        ("/v1?access_token=", "5ab1c9d2e8", "&page=2"),
        ("/v1?key=", "5ab1c9d2e8f7a6b5c4", ""),
        ("deploy --token ", "77aa88bb99", " --prod"),
        ("-H 'Authorization: Bearer ", "abc.def-77", "'"),
        ("curl -u admin:", "opensesame", " host"),
        ("mysql -u root -p", "opensesame", " shop"),
        ("openssl enc -d -pass pass:", "opensesame", " -in a"),
        ("sshpass -p '", "opensesame", "' ssh host"),
        ("my password is ", "hunter2!", " by the way"),
    ] {
        let text = format!("{before}{secret}{after}");
        assert_eq!(mask(&text), format!("{before}{MASK}{after}"));
        // `secret_exposed` looks at a result before it is decoded.
        let text = format!("a\r\n\t{before}{RANDOM}{after}\n\"b\"");
        let stored = serde_json::to_string(&text).unwrap();
        assert!(
            find_real(&text).len() <= find_real(&stored).len(),
            "{stored}"
        );
    }
}

#[test]
fn masks_a_private_key_even_without_its_end() {
    let key = private_key();
    for text in [&key, &key[..60], &key.replace('\n', r"\n")] {
        assert!(!mask(text).contains(&RANDOM[..8]), "{text}");
    }
    assert_eq!(mask(&key).lines().count(), key.lines().count());
}

#[test]
fn leaves_look_alikes() {
    for text in [
        "commit 6406510c31e0c9925733c7f21414bf6428333ed2",
        "7d3f1c52-90ab-4e6d-8c21-5b0e9a47f3d8",
        &format!("sha512-{RANDOM}+{RANDOM}=="),
        "pip install sk-learn-extras-for-pipelines task-runner-2",
        "token = ${GITHUB_TOKEN}; password: string; max_tokens=4096",
        "password = os.environ['DB_PASSWORD']; token = next_token(2)",
        "src/components/UserProfile2FactorSettingsV2Panel.tsx",
        "Unexpected token: expected a value",
        "http://localhost:8080/a@b and git@host:me/repo",
        "mkdir -pv build; docker run -u 1000:1000 app; cd $PWD",
    ] {
        assert_eq!(mask(text), text);
    }
}

/// `@` stands for the value.
const BINDINGS: &[&str] = &[
    "app.config['X_API_KEY'] = '@'",
    "secret_key   = \"@\"",
    "os.getenv(\"API_KEY\", \"@\")",
    "const apiKey: string = \"@\";",
    "const API_KEY: &'static str = \"@\";",
    "var password string = \"@\"",
    "char password[] = \"@\";",
    "Dim password As String = \"@\"",
    "password: Optional[str] = Field(default=\"@\")",
    "let password = String::from(\"@\");",
    "password := \"@\"",
    "password <- '@'",
    "password = b'@'",
    "password = \"\"\"@\"\"\"",
    "'password' => '@',",
    "define('DB_PASSWORD', '@');",
    "#define WIFI_PASSWORD \"@\"",
    "ENV DB_PASSWORD @",
    "$env:DB_PASSWORD = \"@\"",
    "set DB_PASSWORD=@",
    "export SECRET_KEY_BASE=@",
    "12 | DB_PASSWORD_PROD=@",
    "+      POSTGRES_PASSWORD: @",
    "      - MYSQL_ROOT_PASSWORD=@",
    "spring.datasource.password=@",
    "[client]\npassword = @\nhost = db",
    "password: ${DB_PASSWORD:-@}",
    "password: >-\n  @",
    "- name: DB_PASSWORD\n  value: @",
    "{\"name\": \"password\", \"value\": \"@\"}",
    r#"{\"password\": \"@\"}"#,
    r"PORT=1\nDB_PASSWORD=@\nHOST=db",
    "const pw = process.env.MAIL_PASSWORD ?? \"@\";",
    "key = os.environ.get(\"API_KEY\") or \"@\"",
    "const apiKey =\n  '@';",
    "const secret = process.env.S\n  || '@';",
    "<password>@</password>",
    "<add key=\"Password\" value=\"@\"/>",
    "<string name=\"api_key\">@</string>",
    "<key>Password</key>\n<string>@</string>",
    "Server=db;Uid=sa;Pwd=@;Encrypt=true",
    "https://host/login?password=@&next=1",
    "client.setPassword(\"@\");",
    "if (password === '@') {",
    "CREATE USER a WITH PASSWORD '@';",
    "CREATE USER a IDENTIFIED BY '@';",
    "create user a identified By '@';",
    "machine host login me password @",
    "psql --password @ db",
    "docker login -u me -p @ host",
    "echo @ | sudo -S ls",
    "storePassword \"@\"",
    "use the password '@' to log in",
    "page.fill('input[name=\"password\"]', '@')",
    "page.getByLabel('Password').fill('@');",
    "driver.find_element(By.ID, \"password\").send_keys(\"@\")",
    "| Password | @ |",
    "**Password:** `@`",
    "\x1b[31mAPI_KEY\x1b[0m=@",
];

/// These say less, so the value must say more.
const LOOSE_BINDINGS: &[&str] = &[
    "-H 'Authorization: Token @'",
    "headers = {'Authorization': 'Basic @'}",
    "requests.get(url, auth=('me', '@'))",
    "token = config.get('github', '@')",
    "new mysqli('localhost', 'root', '@', 'shop');",
    "smtp.login(account, \"@\")",
    "my password is @.",
    "密码：@",
];

const HEX: &str = "7c1f09be42d3a85c60e1b97f2a4d38c5";

#[test]
fn a_literal_is_masked_whatever_binds_it_to_the_name() {
    let cases = [
        (
            BINDINGS,
            &["quokkawombat", "tulip7harbour", "Wh4t!ever", HEX][..],
        ),
        (LOOSE_BINDINGS, &["tulip7harbour", HEX]),
    ];
    let mut wrong = Vec::new();
    for (bindings, values) in cases {
        for (binding, value) in bindings
            .iter()
            .flat_map(|it| values.iter().map(move |value| (it, value)))
        {
            let masked = mask(&binding.replace('@', value)).into_owned();
            if masked != binding.replace('@', MASK) {
                wrong.push(masked);
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn masking_keeps_a_text_that_is_escaped_for_json_whole() {
    for binding in BINDINGS.iter().filter(|it| !it.contains(['\x1b', '\\'])) {
        let json = serde_json::Value::from(binding.replace('@', HEX)).to_string();
        let masked: String = serde_json::from_str(&mask(&json)).unwrap();
        assert_eq!(masked, binding.replace('@', MASK));
    }
}

#[test]
fn a_wallets_key_is_masked_in_each_form() {
    let seed = ["plum", "orchard", "violet"].repeat(4).join(" ");
    for (text, value) in [
        ("accounts: [\n  \"@\",\n  \"@\"\n]", format!("0x{HEX}{HEX}")),
        ("new ethers.Wallet('@', provider)", format!("{HEX}{HEX}")),
        (
            "Here is the private key for the deployer: @",
            format!("{HEX}{HEX}"),
        ),
        ("deploy('@')  # the API key", HEX.into()),
        ("MNEMONIC=@", seed.clone()),
        ("mnemonic: '@'", seed),
        (
            "secretKey = Uint8Array.from([@])",
            ["17", "203"].repeat(32).join(","),
        ),
    ] {
        assert_eq!(mask(&text.replace('@', &value)), text.replace('@', MASK));
    }
}

#[test]
fn no_part_of_a_password_with_punctuation_is_left() {
    for value in [
        "otter5(meadow",
        "heron2[pebble",
        "ab1x&walnut88",
        "cd2y;juniper3",
        "a#b,c.d9",
        "q)x{7}z",
    ] {
        assert_eq!(
            mask(&format!("DB_PASSWORD={value}\nPORT=1")),
            "DB_PASSWORD=[redacted]\nPORT=1"
        );
    }
}

#[test]
fn a_random_word_needs_no_second_letter_case() {
    for word in [RANDOM.to_lowercase(), RANDOM.to_uppercase()] {
        assert_eq!(mask(&format!("made {word}.")), "made [redacted].");
    }
}

#[test]
fn code_beside_a_name_stays() {
    let changed: Vec<_> = [
        "connect(user=db_user, password=db_password)",
        "api_key = settings.api_key",
        "secret = os.environ[\"APP_SECRET\"]",
        "def login(password: str) -> bool:",
        "def set(self, value):\n    self.password = value",
        "if (event.key === \"Enter\") submit();",
        "const accounts = [\"checking\", \"savings\"];",
        "fields = ['username', 'password', 'email']",
        "type={shown ? 'password' : 'text'}",
        "<input type=\"password\" placeholder=\"Choose one\" value={password} />",
        "password: 'Password is required',",
        "password = request.form['pw']",
        "password: z.string().min(8),",
        "password:\n  type: string",
        "DB_PASSWORD=\nPORT=8080",
        "DB_PASSWORD_FILE=/run/secrets/db",
        "const ACCESS_TOKEN = 'access_token';",
        "credentials: 'include',",
        "the password is wrong",
        "print('Enter the password ',name,'here')",
        "connect(host, charset='utf8mb4'); login(base, 'me2@host.org')",
        "page.fill('#email', 'someone'); page.fill('#password', password)",
        "git clone ssh://deploy@host/repo",
        "const lastScrollTimestamp = useRef(0);",
        "curl localhost:3000/tokens/0x52908400098527886E0F7030069857D2E4169eE7/holders",
        "if (token === 'ERC1155') return 'bg-red-500';",
        "PASS src/cart2.test.js",
        "Fix the token in commit 6406510c31e0c9925733c7f21414bf6428333ed2",
        "token: '0x6406510c31e0c9925733c7f21414bf6428333ed2'",
        "pneumonoultramicroscopicsilicovolcanoconiosis",
    ]
    .into_iter()
    .filter(|text| mask(text) != *text)
    .map(mask)
    .collect();
    assert_eq!(changed, [""; 0]);
}

#[test]
fn a_stock_value_is_masked_but_neither_hunted_nor_reported() {
    for value in [
        "changeme",
        "postgres",
        "mysecretpassword",
        "Password123!",
        "your-api-key-here",
    ] {
        assert_eq!(
            mask(&format!("DB_PASSWORD={value}")),
            "DB_PASSWORD=[redacted]"
        );
        assert!(!is_distinct(value) && !looks_real(value), "{value}");
    }
    assert!(is_distinct("correcthorse") && is_distinct("MySecretDog42") && looks_real(HEX));
}
