//! Who hands out keys, and how their keys start. A new issuer is one row.
//!
//! Random keys are masked with or without a row. A row lets a finding name the issuer, so a prefix that encoded data
//! often has by chance, such as `EAAA`, does not belong here.

use Alphabet::{Capitals, Hex, Mixed};

pub struct Issuer {
    /// As a finding says it.
    pub name: &'static str,
    pub prefixes: &'static [&'static str],
    pub alphabet: Alphabet,
    /// What follows the prefix in a real key. `<h32>` stands for 32 hexadecimal digits; `d` is for digits, `c` for
    /// capitals and digits, and `m` for both cases and digits. No key is written out, or scanners would report it.
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static str,
}

/// What must follow the prefix.
#[derive(Clone, Copy)]
pub enum Alphabet {
    /// Anything that looks machine-generated.
    Mixed,
    /// At least this many hexadecimal digits.
    Hex(usize),
    /// Exactly this many capitals and digits.
    Capitals(usize),
}

#[rustfmt::skip]
const fn row(name: &'static str, prefixes: &'static [&'static str], alphabet: Alphabet, sample: &'static str) -> Issuer {
    Issuer { name, prefixes, alphabet, sample }
}

/// The first row that fits counts.
#[rustfmt::skip]
pub const ISSUERS: &[Issuer] = &[
    row("a 1Password key", &["A3-"], Mixed, "<c6>-<c11>-<c5>-<c5>-<c5>"),
    row("a 1Password token", &["ops_eyJ"], Mixed, "<m250>"),
    row("an Adobe secret", &["p8e-"], Mixed, "<m32>"),
    row("an age key", &["AGE-SECRET-KEY-1"], Capitals(58), "<c58>"),
    row("an Alibaba access key", &["LTAI"], Mixed, "<m20>"),
    row("an Anthropic key", &["sk-ant-"], Mixed, "api03-<m95>"),
    row("an Apify token", &["apify_api_"], Mixed, "<m36>"),
    row("an Atlassian token", &["ATATT3"], Mixed, "<m186>"),
    row("an AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], Capitals(16), "<c16>"),
    row("a Brevo key", &["xkeysib-"], Hex(64), "<h64>-<m16>"),
    row("a Cloudflare key", &["v1.0-"], Hex(24), "<h24>-<h146>"),
    row("a Databricks token", &["dapi"], Hex(32), "<h32>-2"),
    row("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex(64), "<h64>"),
    row("a Docker token", &["dckr_pat_"], Mixed, "<m27>"),
    row("a Doppler token", &["dp.pt.", "dp.st."], Mixed, "<m43>"),
    row("a Duffel token", &["duffel_live_", "duffel_test_"], Mixed, "<m43>"),
    row("a Dynatrace token", &["dt0c01."], Mixed, "<c24>.<c64>"),
    row("a Figma token", &["figd_"], Mixed, "<m40>"),
    row("a Flutterwave key", &["FLWSECK-", "FLWSECK_TEST-"], Mixed, "<h32>-X"),
    row("a Fly.io token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], Mixed, "<m43>"),
    row("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], Mixed, "<m36>"),
    row("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "glft-", "glffct-", "glimt-", "gloas-", "glsoat-", "glagent-", "GR1348941"], Mixed, "<m20>"),
    row("a Google API key", &["AIza"], Mixed, "<m35>"),
    row("a Google client secret", &["GOCSPX-"], Mixed, "<m28>"),
    row("a Grafana token", &["glc_", "glsa_"], Mixed, "<m32>_<h8>"),
    row("a Groq key", &["gsk_"], Mixed, "<m52>"),
    row("a Heroku key", &["HRKU-"], Mixed, "<m60>"),
    row("a Hugging Face token", &["hf_", "api_org_"], Mixed, "<m34>"),
    row("a Linear key", &["lin_api_"], Mixed, "<m40>"),
    row("a New Relic key", &["NRAK-", "NRII-"], Mixed, "<c27>"),
    row("a Notion token", &["ntn_"], Mixed, "<d11><m35>"),
    row("an npm token", &["npm_"], Mixed, "<m36>"),
    row("an Octopus key", &["API-"], Capitals(26), "<c26>"),
    row("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], Mixed, "<m74>_<m80>"),
    row("an OpenRouter key", &["sk-or-"], Mixed, "v1-<h64>"),
    row("an OpenShift token", &["sha256~"], Mixed, "<m43>"),
    row("a Perplexity key", &["pplx-"], Mixed, "<m48>"),
    row("a PlanetScale token", &["pscale_tkn_", "pscale_oauth_", "pscale_pw_"], Mixed, "<m43>"),
    row("a Postman key", &["PMAK-"], Hex(24), "<h24>-<h34>"),
    row("a Pulumi token", &["pul-"], Hex(40), "<h40>"),
    row("a PyPI token", &["pypi-"], Mixed, "<m150>"),
    row("a RubyGems key", &["rubygems_"], Hex(48), "<h48>"),
    row("a SendGrid key", &["SG."], Mixed, "<m22>.<m43>"),
    row("a Sentry token", &["sntryu_", "sntrys_"], Mixed, "<h64>"),
    row("a SettleMint token", &["sm_aat_", "sm_pat_", "sm_sat_"], Mixed, "<m16>"),
    row("a Shippo token", &["shippo_live_", "shippo_test_"], Hex(40), "<h40>"),
    row("a Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], Mixed, "<h32>"),
    row("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxe-", "xoxo-", "xoxr-", "xoxs-", "xapp-"], Mixed, "<d12>-<d12>-<m24>"),
    row("a Sonar token", &["squ_", "sqp_", "sqa_"], Hex(40), "<h40>"),
    row("a Sourcegraph token", &["sgp_"], Mixed, "<h16>_<h40>"),
    row("a Square token", &["sq0atp-", "sq0csp-"], Mixed, "<m22>"),
    row("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "sk_prod_", "rk_prod_", "whsec_"], Mixed, "<m24>"),
    row("a Supabase token", &["sbp_", "sb_secret_"], Mixed, "<h40>"),
    row("a Tavily key", &["tvly-"], Mixed, "dev-<m32>"),
    row("a Twilio key", &["SK"], Hex(32), "<h32>"),
    row("a Vault token", &["hvs.", "hvb."], Mixed, "<m90>"),
    row("an xAI key", &["xai-"], Mixed, "<m80>"),
    row("an API key", &["sk-"], Mixed, "<m48>"),
];
