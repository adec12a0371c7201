//! Text that must not reach a database, which is committed and often published.

/// Whether it holds a home folder, a secret, or the address of a person or a computer.
pub fn is_private(text: &str) -> bool {
    // Every name of every run comes here, and most are too short for a token and have no sign of the rest.
    if text.len() < 23 && !text.bytes().any(|byte| b"/\\=@.".contains(&byte)) {
        return false;
    }
    let lower = text.to_lowercase().replace('\\', "/");
    let folders = ["/home/", "/users/", "/root/", "~/", "://"];
    folders.iter().any(|folder| lower.contains(folder))
        || lower
            .split([' ', ',', ';', '"', '\''])
            .any(|word| is_secret(word) || is_address(word))
}

fn is_secret(word: &str) -> bool {
    let is_named_so = word.split_once('=').is_some_and(|(name, value)| {
        let endings = [
            "token",
            "secret",
            "password",
            "passwd",
            "apikey",
            "api_key",
            "api-key",
            "access_key",
        ];
        // `token=16` is a size.
        endings.iter().any(|ending| name.ends_with(ending)) && value.parse::<u32>().is_err()
    });
    let is_issued = ["ghp_", "github_pat_", "glpat-", "hf_", "sk-", "xoxb-"]
        .iter()
        .any(|start| {
            word.strip_prefix(start)
                .is_some_and(|rest| rest.split(['_', '-']).any(|part| part.len() >= 20))
        });
    is_named_so || is_issued
}

fn is_address(word: &str) -> bool {
    let domains = [
        ".com",
        ".org",
        ".net",
        ".edu",
        ".gov",
        ".local",
        ".lan",
        ".internal",
        ".invalid",
    ];
    let is_mail = word
        .split_once('@')
        .and_then(|(name, domain)| domain.rsplit_once('.').filter(|_| !name.is_empty()));
    is_mail.is_some_and(|(_, ending)| {
        ending.len() > 1 && ending.chars().all(|c| c.is_ascii_alphabetic())
    }) || word.matches('.').count() > 1 && domains.iter().any(|domain| word.ends_with(domain))
}

/// The file's name, if the text is a path from the root or from a home folder.
pub fn without_folders(text: &str) -> &str {
    let is_rooted = text.starts_with(['/', '\\', '~'])
        || text
            .get(1..3)
            .is_some_and(|rest| [":\\", ":/"].contains(&rest));
    let name = text
        .rsplit(['/', '\\'])
        .next()
        .filter(|name| is_rooted && !name.is_empty());
    // The last part of a home folder's path is its owner.
    name.filter(|_| text.matches(['/', '\\']).count() > 2 || !is_private(text))
        .unwrap_or(text)
}
