//! Places that hold a secret and do not say so. An option that does say so, such as `--password`, needs no row.

pub struct Place {
    /// In small letters. The pattern is tried where one of them is.
    pub words: &'static [&'static str],
    /// What follows the word. `…` is any part of the same command, `VALUE` is the secret as a shell's argument, and
    /// `STRING` the secret in quotes. With neither, the secret is in brackets.
    pub pattern: &'static str,
    /// With `§` in the secret's place.
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static str,
}

#[rustfmt::skip]
const fn row(words: &'static [&'static str], pattern: &'static str, sample: &'static str) -> Place {
    Place { words, pattern, sample }
}

#[rustfmt::skip]
pub const PLACES: &[Place] = &[
    row(&["curl "], r#"…(?:-u|--user)[ =]["']?[^\s:]*:VALUE"#, "curl -s -u 'admin:§' host"),
    row(&["smbclient "], r#"…-U ?["']?[^\s%]*%VALUE"#, "smbclient //nas/docs -U ann%§"),
    row(&["mysql", "mariadb", "7z a", "7z x", "7z e", "7za ", "unrar", "rar a"], r"… -pVALUE", "mysqldump -u root -p§ shop"),
    row(&["mongo", "docker login", "podman login", "registry login", "az login", "oc login"], r"… -p VALUE", "docker login -u me -p § host"),
    row(&["zip ", "sqlcmd", "mosquitto_", "ipmitool"], r"…\B-P ?VALUE", "zip -r -P § a.zip data"),
    row(&["sshpass "], r"-p ?VALUE", "sshpass -p '§' ssh host"),
    row(&["ssh-keygen"], r"… -[NP] VALUE", "ssh-keygen -t ed25519 -N \"§\""),
    row(&["redis-cli"], r"… -a VALUE", "redis-cli -a § ping"),
    row(&["ldap"], r"… -w VALUE", "ldapsearch -D cn=admin -w §"),
    row(&["htpasswd"], r" -\w*b\w* (?:\S+ ){1,2}VALUE", "htpasswd -cb users ann §"),
    row(&["openssl"], r"… (?:pass:|-k )VALUE", "openssl enc -d -pass pass:§ -in a"),
    row(&["nmcli"], r"… password VALUE", "nmcli dev wifi connect shop password §"),
    row(&["machine "], r#"\S+\s+login \S+\s+password ([^\s"\\]+)"#, "machine host login me password §"),
    row(&["identified "], r"(?i:with \w+ )?(?i:by) STRING", "CREATE USER a IDENTIFIED BY '§';"),
    row(&["echo "], r#"(?:-n )?["']?(?:[\w.-]+:)?([^\s"']+)["']? *\|…(?:sudo -S|chpasswd|--password-stdin)"#, "echo § | sudo -S ls"),
];

/// The ends of the names of functions that take a password after a host or an account.
#[rustfmt::skip]
pub const SIGN_INS: &[&str] = &["login(", "authenticate(", "connect(", "connection(", "mysqli(", "pdo(", "wifi.begin(", "jwt.sign("];
