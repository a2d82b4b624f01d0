//! File operations straight through WASI.

use std::fs::{self, File};
use std::io::{self, Write};

use serde_json::{Value, json};
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};

/// Does `how` to `path`.
pub fn touch(input: &Value) -> io::Result<Value> {
    let (path, megabyte) = (input["path"].as_str().unwrap(), vec![0; 1 << 20]);
    let fill = |mut file: File| loop {
        file.write_all(&megabyte)?;
    };
    match input["how"].as_str().unwrap() {
        "read" => return Ok(json!(fs::read_to_string(path)?)),
        "write" => fs::write(path, "written"),
        "remove" => fs::remove_file(path),
        "grow" => File::create(path)?.set_len(1 << 40),
        "fill" => fill(File::create(path)?),
        "append" => fill(File::options().create(true).append(true).open(path)?),
        "overwrite" => {
            let (folder, flags) = (&get_directories()[0].0, DescriptorFlags::WRITE);
            let file = folder.open_at(PathFlags::empty(), "a", OpenFlags::CREATE, flags).unwrap();
            loop {
                file.write(&megabyte, 0).map_err(io::Error::other)?;
            }
        }
        "litter" => loop {
            File::create(path)?;
            fs::remove_file(path)?;
        },
        "folders" => loop {
            fs::create_dir(path)?;
            fs::remove_dir(path)?;
        },
        "link" => get_directories()[0].0.symlink_at("../outside", path).map_err(io::Error::other),
        other => panic!("no such operation: {other}"),
    }?;
    Ok(json!("done"))
}
