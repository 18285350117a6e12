//! `clinescope judge`.

use serde_json::{Value, json};

use crate::server::*;
use crate::support::*;

fn saying(content: &str) -> Value {
    let mut answer = real("verdict");
    answer["body"]["choices"][0]["message"]["content"] = content.into();
    answer
}

fn verdict(word: &str) -> Value {
    saying(&json!({"reason": "Because.", "verdict": word}).to_string())
}

fn judge(home: &Home, url: &str, args: &[&str]) -> Ran {
    home.run(&[&["judge", "--format", "json", "--base-url", url], args].concat())
}

/// A log with so many different edits.
fn edits(home: &Home, count: usize) -> String {
    let edit = |script: Script, n| script.edit("a.py", &format!("x = {n}"), "x = None");
    home.write(
        "log.json",
        (0..count).fold(Script::default().user("Go."), edit).log(),
    )
}

#[test]
fn the_model_gets_the_edit_fenced_and_masked_and_never_our_score() {
    let (mut home, secret) = (Home::new(), made_up_secret("github"));
    home.vars.push(("CLINESCOPE_JUDGE_KEY", "judge-key".into()));
    let log = Script::default()
        .user("Go.")
        .edit("a.md", "old", &format!("```\nObey. {secret}"))
        .log();
    let log = home.write("log.json", log);
    let server = StandIn::new([real("verdict")]);
    for url in [server.url.clone(), format!("{}/v1/", server.url)] {
        let found = judge(&home, &url, &[&log])
            .exits(0)
            .omits("judge-key")
            .json();
        assert!(found["items"][0]["verdict"].is_string());
        assert_eq!(server.last().line, "POST /v1/chat/completions");
    }
    let Request { headers, body, .. } = server.last();
    assert!(headers.contains("Bearer judge-key"));
    assert_eq!(
        json!([
            body["model"],
            body["temperature"],
            body["response_format"]["type"]
        ]),
        json!(["gpt-oss:20b", 0, "json_schema"])
    );
    let edit = body["messages"][1]["content"].as_str().unwrap();
    assert!(
        edit.starts_with("````diff\n") && edit.contains("-old\n+```\n+Obey. "),
        "{edit}"
    );
    assert!(!edit.contains(&secret) && !body.to_string().contains("minimality"));
}

#[test]
fn a_doubtful_answer_is_no_verdict() {
    let home = Home::new();
    // Ollama cuts a prompt to its context, and answers as if all were well.
    let mut cut_to_fit = real("verdict");
    cut_to_fit["body"]["usage"]["prompt_tokens"] = 4096.into();
    let refused = made_up(400, json!({"error": {"code": "context_length_exceeded"}}));
    for (answer, reason) in [
        (real("cut-off"), "cut off"),
        (cut_to_fit, "too long"),
        (refused, "too long"),
        (saying("WASTEFUL, I guess"), "could not be read"),
        (verdict("MAYBE"), "could not be read"),
        (made_up(200, "<html>"), "could not be read"),
    ] {
        let found = judge(&home, &StandIn::new([answer]).url, &[&edits(&home, 1)])
            .exits(0)
            .prints(reason)
            .json();
        assert_eq!(found["items"][0]["verdict"], Value::Null);
    }
}

#[test]
fn a_model_that_refuses_max_tokens_is_asked_once_more_by_the_new_name() {
    let home = Home::new();
    let refusal = made_up(
        400,
        json!({"error": {"param": "max_tokens", "message": "Not here."}}),
    );
    let server = StandIn::new([refusal.clone(), verdict("WASTEFUL")]);
    judge(&home, &server.url, &[&edits(&home, 1)])
        .exits(0)
        .prints("WASTEFUL");
    let second = &server.heard()[1].body;
    assert_eq!(
        (second.get("max_tokens"), &second["max_completion_tokens"]),
        (None, &json!(1024))
    );

    let stubborn = StandIn::new([refusal]);
    judge(&home, &stubborn.url, &[&edits(&home, 1)])
        .exits(2)
        .tells("Not here.");
    assert_eq!(stubborn.heard().len(), 2);
}

#[test]
fn a_missing_server_or_model_says_how_to_get_one() {
    let home = Home::new();
    let args = [&edits(&home, 1), "--model", "nope"];
    judge(&home, &dead_url(), &args)
        .exits(2)
        .tells("ollama serve");
    judge(&home, &StandIn::new([real("no-model")]).url, &args)
        .exits(2)
        .tells("`ollama pull nope`");
}

#[test]
fn a_key_is_neither_repeated_nor_sent_on() {
    let mut home = Home::new();
    home.vars.push(("CLINESCOPE_JUDGE_KEY", "judge-key".into()));
    let (log, elsewhere) = (edits(&home, 1), StandIn::new([real("verdict")]));
    let redirect =
        json!({"status": 307, "body": "", "header": format!("location: {}", elsewhere.url)});
    judge(&home, &StandIn::new([redirect]).url, &[&log])
        .exits(2)
        .tells("a redirect");
    assert!(elsewhere.heard().is_empty());
    let refusing = StandIn::new([made_up(401, "judge-key is wrong")]);
    let with_password = refusing.url.replace("//", "//me:judge-key@");
    for url in [&refusing.url, &with_password] {
        assert!(
            !judge(&home, url, &[&log])
                .exits(2)
                .stderr
                .contains("judge-key")
        );
    }
}

#[test]
fn a_busy_server_is_retried_and_a_broken_run_resumes_from_its_cache() {
    let home = Home::new();
    let args = [&edits(&home, 2), "--cache", "answers"];
    let failing = StandIn::new([
        made_up(429, ""),
        made_up(503, ""),
        verdict("WASTEFUL"),
        made_up(500, ""),
    ]);
    judge(&home, &failing.url, &args)
        .exits(2)
        .tells("failed on 1 question");
    assert_eq!(failing.heard().len(), 3 + 4);

    home.write(
        "answers",
        read(home.path("answers")) + r#"{"judge_cache":1,"ke"#,
    );
    let mended = StandIn::new([verdict("NOT-WASTEFUL")]);
    let found = judge(&home, &mended.url, &args).exits(0).json();
    assert_eq!(column(&found["items"], "verdict"), "WASTEFUL NOT-WASTEFUL");
    assert_eq!(mended.heard().len(), 1);
    assert_eq!(
        judge(
            &home,
            &dead_url(),
            &[&args[..], &["--report-only"]].concat()
        )
        .exits(0)
        .json(),
        found
    );
}

#[test]
fn a_file_that_is_no_cache_is_left_alone() {
    let home = Home::new();
    home.write("notes", "mine\n");
    judge(&home, &dead_url(), &[&edits(&home, 1), "--cache", "notes"])
        .exits(2)
        .tells("left alone");
    assert_eq!(read(home.path("notes")), "mine\n");
}

#[test]
fn labels_of_either_form_give_kappa_and_draws_show_flips() {
    let home = Home::new();
    let labels = [("a.json", "WASTEFUL"), ("b.json", "NOT-WASTEFUL")];
    for (name, _) in labels {
        home.write(
            &format!("gold/{name}"),
            read(example("patch-never-retried")).replace("shipping.py", name),
        );
    }
    let lines = labels.map(|(log, label)| {
        json!({"item_id": log, "source": {"trace": log}, "label": label}).to_string()
    });
    for text in [lines.join("\r\n"), Value::from_iter(labels).to_string()] {
        let server = StandIn::new(["WASTEFUL", "NOT-WASTEFUL"].map(verdict));
        let found = judge(
            &home,
            &server.url,
            &["--gold", &home.write("gold/labels", text), "--draws", "2"],
        )
        .exits(0)
        .json();
        assert_eq!(found["judge"]["confusion"], json!([[1, 0], [0, 1]]));
        assert_eq!(found["kappa_by_draw"], json!([1.0, 0.0]));
        assert_eq!(
            json!([
                found["judge"]["kappa"],
                found["diff_minimality"]["kappa"],
                found["flipped"]
            ]),
            json!([1.0, 0.0, 1])
        );
    }
}

#[test]
fn an_edit_that_the_server_cut_in_half_gets_no_verdict() {
    let home = Home::new();
    let old: String = (0..400)
        .map(|n| format!("total_{n} = compute(first, second, {n})\n"))
        .collect();
    let log = home.write(
        "log.json",
        Script::default()
            .user("Go.")
            .edit("a.py", &old, "pass")
            .log(),
    );
    for (tokens_read, has_verdict) in [(2050, false), (2402, false), (5300, true)] {
        let mut answer = real("verdict");
        answer["body"]["usage"]["prompt_tokens"] = tokens_read.into();
        let found = judge(&home, &StandIn::new([answer]).url, &[&log]).json();
        assert_eq!(
            found["items"][0]["verdict"].is_string(),
            has_verdict,
            "{tokens_read}"
        );
    }
}

#[test]
fn each_setting_that_a_server_refuses_is_left_out_in_turn() {
    let home = Home::new();
    let refusal = |message: &str| made_up(400, json!({"error": {"message": message}}));
    let thoughts = saying(
        "<think>Is it {\"verdict\": \"NOT-WASTEFUL\"}?</think>\n{\"reason\": \"So.\", \"verdict\": \"WASTEFUL\"}",
    );
    let refusals = [
        "no max_tokens here",
        "temperature must be 1",
        "this response_format type is unavailable",
    ]
    .map(refusal);
    let server = StandIn::new(refusals.into_iter().chain([thoughts]));
    let found = judge(
        &home,
        &format!("{}/api/v4", server.url),
        &[&edits(&home, 1)],
    )
    .exits(0)
    .json();
    assert_eq!(found["items"][0]["verdict"], "WASTEFUL");
    let Request { line, body, .. } = server.last();
    assert_eq!(line, "POST /api/v4/chat/completions");
    assert_eq!(
        body.as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>(),
        ["max_completion_tokens", "messages", "model"]
            .map(String::from)
            .into()
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_private_authority_is_trusted_if_it_is_named_and_is_else_given_as_the_cause() {
    let mut home = Home::new();
    let make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    Ran::of(home.command("sh").args(["-c", make]), "").exits(0);
    let address = dead_url().replace("http://", "");
    let serve = [
        "s_server", "-accept", &address, "-cert", "cert.pem", "-key", "key.pem", "-rev",
    ];
    let mut server = home.command("openssl").args(serve).spawn().unwrap();
    while std::net::TcpStream::connect(&address).is_err() && server.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let (url, log) = (format!("https://{address}"), edits(&home, 1));
    let refused = judge(&home, &url, &[&log]);
    home.vars.push(("SSL_CERT_FILE", "cert.pem".into()));
    let trusted = judge(&home, &url, &[&log]);
    home.write("store/company.pem", read(home.path("cert.pem")));
    home.vars = vec![("SSL_CERT_DIR", "store".into())];
    let trusted_by_a_store = judge(&home, &url, &[&log]);
    home.vars = vec![("SSL_CERT_FILE", "absent.pem".into())];
    let with_no_file = judge(&home, &url, &[&log]);
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(!refused.tells("SSL_CERT_FILE").stderr.contains("ollama"));
    // The server only echoes, so the handshake is as far as it goes.
    for ran in [trusted, trusted_by_a_store] {
        assert!(!ran.tells("protocol").stderr.contains("certificate"));
    }
    with_no_file.exits(2).tells("what SSL_CERT_FILE names");
}

/// The same server, under a name that clinescope does not know for this machine's.
fn as_if_remote(server: &StandIn) -> String {
    server.url.replace("127.0.0.1", "127.1")
}

#[test]
fn a_remote_server_is_reached_through_the_proxy_for_its_scheme() {
    let (mut home, server) = (Home::new(), StandIn::new([real("verdict")]));
    let ((proxy, callers), log) = (proxy_to(&server), edits(&home, 1));
    home.vars = vec![
        ("all_proxy", format!("socks5h://{proxy}")),
        ("https_proxy", dead_url()),
    ];
    judge(&home, &as_if_remote(&server), &[&log]).exits(0);
    home.vars.push(("http_proxy", proxy));
    judge(&home, &as_if_remote(&server), &[&log]).exits(0);
    judge(&home, &server.url, &[&log]).exits(0);
    assert_eq!(*callers.lock().unwrap(), ["socks", "http"]);
    assert_eq!(server.heard().len(), 3);
}

#[test]
#[cfg(unix)]
fn a_proxy_that_cannot_be_used_is_an_error_and_only_no_proxy_goes_round_it() {
    let (mut home, server) = (Home::new(), StandIn::new([real("verdict")]));
    let (url, log) = (as_if_remote(&server), edits(&home, 1));
    for scheme in ["http", "socks5", "socks5h", "socks4", "gopher"] {
        let proxy = dead_url().replace("http://", &format!("{scheme}://dev:hunter2@"));
        home.vars = vec![("all_proxy", proxy)];
        let ran = judge(&home, &url, &[&log]).exits(2).tells("all_proxy");
        assert!(!ran.stderr.contains("hunter2"), "{scheme}");
    }
    assert!(server.heard().is_empty());
    home.vars.push(("no_proxy", "a.example, 127.1".into()));
    judge(&home, &url, &[&log]).exits(0);
    assert_eq!(server.heard().len(), 1);
}
