//! What is masked, and what is left, in many languages' syntax.

use super::samples::*;
use super::*;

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
