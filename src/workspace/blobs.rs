//! Reads files out of a repository one at a time, through two `git cat-file` processes that stay open.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::git::Git;

pub struct Blobs {
    git: Git,
    sizes: Mutex<Option<CatFile>>,
    contents: Mutex<Option<CatFile>>,
}

struct CatFile {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn new(git: Git) -> Self {
        Self {
            git,
            sizes: Mutex::default(),
            contents: Mutex::default(),
        }
    }

    pub fn size(&self, id: &str) -> Result<u64> {
        let mut slot = self.sizes.lock().unwrap_or_else(PoisonError::into_inner);
        let mut process = self.take_or_start(&mut slot, "--batch-check")?;
        let size = process.ask(id)?;
        *slot = Some(process);
        Ok(size)
    }

    /// `read` may stop early, and the rest is then never unpacked.
    pub fn read<T>(
        &self,
        id: &str,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T> {
        let mut slot = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let mut process = self.take_or_start(&mut slot, "--batch")?;
        let size = process.ask(id)?;
        let mut content = process.answers.by_ref().take(size);
        let result = read(&mut content)?;
        if content.limit() == 0 {
            process.answers.read_exact(&mut [0])?;
            *slot = Some(process);
        } else if content.fill_buf()?.is_empty() {
            bail!("git stopped in the middle of the object {id}");
        }
        Ok(result)
    }

    fn take_or_start(&self, slot: &mut Option<CatFile>, mode: &str) -> Result<CatFile> {
        if let Some(process) = slot.take() {
            return Ok(process);
        }
        let mut command = self.git.command(&["cat-file", mode], &[])?;
        // Nobody reads it, and a full pipe would stop git.
        let mut child = command.stderr(std::process::Stdio::null()).spawn()?;
        Ok(CatFile {
            questions: child.stdin.take().context("git takes no input")?,
            answers: BufReader::new(child.stdout.take().context("git gives no output")?),
            child,
        })
    }
}

impl CatFile {
    /// The size, from the answer's first line: `ID blob SIZE`, or `ID missing`.
    fn ask(&mut self, id: &str) -> Result<u64> {
        self.questions.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().unwrap_or_default();
        size.parse()
            .with_context(|| format!("git has lost the object {id}"))
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
