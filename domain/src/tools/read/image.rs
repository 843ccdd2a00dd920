//! Checks an image before it enters the history, where a bad one would fail every later request.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::{ImageSize, ImageType};
use ports::Image;

/// Three quarters of the 5 MiB that providers take once it is encoded.
pub const MAX_BYTES: u64 = 3840 << 10;
const MAX_SIDE: usize = 8000;
const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp"];

pub fn is_image(path: &Path, start: &[u8]) -> bool {
    let is_named_so =
        path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
    is_named_so || (start.contains(&0) && imagesize::image_type(start).is_ok())
}

/// The error completes a sentence that starts with the file's name.
pub fn check(bytes: &[u8]) -> Result<(Image, ImageSize), String> {
    let (media_type, is_whole) = match imagesize::image_type(bytes) {
        _ if bytes.len() as u64 > MAX_BYTES => return Err("is too large".to_owned()),
        Ok(ImageType::Png) => ("image/png", is_whole_png(bytes)),
        Ok(ImageType::Jpeg) => ("image/jpeg", is_whole_jpeg(bytes)),
        Ok(ImageType::Gif) => ("image/gif", bytes.ends_with(b";")),
        Ok(ImageType::Webp) => ("image/webp", is_whole_webp(bytes)),
        _ if bytes.is_empty() => return Err("is empty".to_owned()),
        _ => return Err("is not a PNG, JPEG, GIF or WebP image, whatever its name says".to_owned()),
    };
    let size = imagesize::blob_size(bytes).ok().filter(|size| is_whole && size.width > 0 && size.height > 0);
    let size = size.ok_or("is a damaged image")?;
    if size.width.max(size.height) > MAX_SIDE {
        return Err(format!("is {}x{}, and models take at most {MAX_SIDE} pixels a side", size.width, size.height));
    }
    Ok((Image { media_type: media_type.to_owned(), base64: STANDARD.encode(bytes).into() }, size))
}

fn is_whole_png(bytes: &[u8]) -> bool {
    let (mut rest, mut has_pixels) = (bytes.get(8..).unwrap_or_default(), false);
    while let Some((length, after)) = rest.split_first_chunk()
        && let Some((chunk, after)) = after.split_at_checked(u32::from_be_bytes(*length) as usize + 4)
        && let Some((checksum, after)) = after.split_first_chunk()
        // A chunk whose name starts in lower case is optional, and decoders skip a damaged one.
        && (chunk[0].is_ascii_lowercase() || crc32fast::hash(chunk) == u32::from_be_bytes(*checksum))
    {
        if chunk.starts_with(b"IEND") {
            return has_pixels;
        }
        has_pixels |= chunk.starts_with(b"IDAT");
        rest = after;
    }
    false
}

/// Cameras append data after the end marker, so it need only follow a scan.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\xFF\xDA")
        .is_some_and(|scan| memchr::memmem::find(&bytes[scan..], b"\xFF\xD9").is_some())
}

fn is_whole_webp(bytes: &[u8]) -> bool {
    let length = bytes.get(4..).and_then(<[u8]>::first_chunk).map(|length| u32::from_le_bytes(*length));
    length.is_some_and(|length| bytes.len() >= length as usize + 8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bad_checksum_spoils_a_png_only_in_a_chunk_that_is_needed() {
        let png = |damaged: &[u8]| {
            let chunks = [&b"IHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0"[..], b"iCCPx", b"IDATx", b"IEND"].map(|chunk| {
                let checksum = crc32fast::hash(chunk) ^ u32::from(chunk.starts_with(damaged));
                [&(chunk.len() as u32 - 4).to_be_bytes(), chunk, &checksum.to_be_bytes()].concat()
            });
            super::check(&[b"\x89PNG\r\n\x1a\n".to_vec(), chunks.concat()].concat()).is_ok()
        };
        assert!(png(b"iCCP") && !png(b"IDAT"));
    }
}
