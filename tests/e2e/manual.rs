//! The manual names only tests, pages and commands that exist.

use std::fs;
use std::path::{Path, PathBuf};

use mpp_test_support::{Mpp, repository};

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let visit = |path: PathBuf| match path.extension() {
        _ if path.is_dir() && !path.ends_with("target") => files_under(&path, extension),
        Some(found) if found == extension => vec![path],
        _ => Vec::new(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| visit(entry.unwrap().path())).collect()
}

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

#[test]
fn each_row_of_the_threat_model_names_a_test() {
    let folders = ["registry", "runtime", "tests", "tools"].map(|name| repository().join(name));
    let sources = folders.iter().flat_map(|folder| files_under(folder, "rs"));
    let code: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let model = page("docs/threat-model.md");
    let rows = model.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| Threat"));
    for row in rows {
        let tests: Vec<_> = row.rsplit('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect();
        assert!(!tests.is_empty(), "{row}");
        for test in tests {
            assert!(code.contains(&format!("fn {test}(")), "there is no test {test}");
        }
    }
}

#[test]
fn each_link_leads_to_a_file_and_the_readme_lists_each_page() {
    let (pages, readme) = (files_under(&repository().join("docs"), "md"), page("README.md"));
    for path in &pages {
        let name = path.file_name().unwrap().display();
        assert!(readme.contains(&format!("(docs/{name})")), "the README does not list {name}");
    }
    for path in pages.iter().chain([&repository().join("README.md")]) {
        let text = fs::read_to_string(path).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| target.ends_with(".md") && !target.contains(':')) {
            assert!(path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
    }
}

#[test]
fn each_command_is_described() {
    let (help, manual) = (Mpp::default().ok(&["--help"]), page("docs/commands.md"));
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    for command in listed.lines().filter_map(|line| line.split_whitespace().next()) {
        assert!(command == "help" || manual.contains(&format!("`{command}")), "{command}");
    }
}
