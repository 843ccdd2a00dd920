//! Checks an image before it enters the history, where a bad one would fail every later request.

mod shrink;

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::ImageType;
use ports::Image;

/// Three quarters of the 5 MiB that providers take once it is encoded.
const MAX_SENT_BYTES: usize = 3840 << 10;
const MAX_SENT_SIDE: usize = 8000;
const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "gif", "webp"];

pub fn is_image(path: &Path, start: &[u8]) -> bool {
    let is_named_so =
        path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
    is_named_so || (start.contains(&0) && imagesize::image_type(start).is_ok())
}

/// Blocks. Gives it as providers take it, with its size in words. The error completes a sentence that starts with the
/// file's name.
pub fn prepare(bytes: &[u8]) -> Result<(Image, String), String> {
    let (media_type, is_whole) = match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => ("image/png", is_whole_png(bytes)),
        Ok(ImageType::Jpeg) => ("image/jpeg", is_whole_jpeg(bytes)),
        Ok(ImageType::Gif) => ("image/gif", bytes.ends_with(b";")),
        Ok(ImageType::Webp) => ("image/webp", is_whole_webp(bytes)),
        _ if bytes.is_empty() => return Err("is empty".to_owned()),
        _ => return Err("is not a PNG, JPEG, GIF or WebP image, whatever its name says".to_owned()),
    };
    let size = imagesize::blob_size(bytes).ok().filter(|size| is_whole && size.width > 0 && size.height > 0);
    let size = size.ok_or("is a damaged image")?;
    let encoded =
        |media_type: &str, bytes| Image { media_type: media_type.into(), base64: STANDARD.encode(bytes).into() };
    let own_size = format!("{}x{}", size.width, size.height);
    if size.width.max(size.height) <= MAX_SENT_SIDE && bytes.len() <= MAX_SENT_BYTES {
        return Ok((encoded(media_type, bytes), own_size));
    }
    let small = shrink::to_fit(bytes, MAX_SENT_BYTES)
        .map_err(|error| format!("is too large to send at {own_size}, and could not be shrunk: {error}"))?;
    Ok((encoded(small.media_type, &small.bytes), format!("{own_size}, shown at {}x{}", small.width, small.height)))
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
    use std::io::Cursor;

    use image::{DynamicImage, ImageFormat};

    use super::*;

    fn blank(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        DynamicImage::new_rgb8(width, height).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn sent(bytes: &[u8]) -> (String, String) {
        let (image, size) = prepare(bytes).unwrap();
        let bytes = STANDARD.decode(&*image.base64).unwrap();
        assert_eq!(prepare(&bytes).unwrap().0, image, "it needs no second shrinking");
        (image.media_type, size)
    }

    #[test]
    fn an_image_is_shrunk_only_if_providers_would_refuse_it() {
        assert_eq!(sent(&blank(8000, 4, ImageFormat::Png)), ("image/png".into(), "8000x4".into()));
        assert_eq!(sent(&blank(8001, 4, ImageFormat::Png)), ("image/png".into(), "8001x4, shown at 2000x1".into()));
    }

    #[test]
    fn a_heavy_photo_is_turned_upright_as_its_camera_noted() {
        let (photo, padding) = (blank(16, 8, ImageFormat::Jpeg), vec![0; MAX_SENT_BYTES]);
        let on_its_side = b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let heavy = [&photo[..2], on_its_side, &photo[2..], &padding].concat();
        assert_eq!(sent(&heavy), ("image/jpeg".into(), "16x8, shown at 8x16".into()));
    }

    #[test]
    fn an_image_that_would_fill_the_memory_is_refused() {
        let vast = b"GIF89a\xFF\xFF\xFF\xFF\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
        assert!(prepare(vast).unwrap_err().starts_with("is too large to send at 65535x65535"));
    }

    #[test]
    fn a_bad_checksum_spoils_a_png_only_in_a_chunk_that_is_needed() {
        let png = |damaged: &[u8]| {
            let chunks = [&b"IHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0"[..], b"iCCPx", b"IDATx", b"IEND"].map(|chunk| {
                let checksum = crc32fast::hash(chunk) ^ u32::from(chunk.starts_with(damaged));
                [&(chunk.len() as u32 - 4).to_be_bytes(), chunk, &checksum.to_be_bytes()].concat()
            });
            prepare(&[b"\x89PNG\r\n\x1a\n".to_vec(), chunks.concat()].concat()).is_ok()
        };
        assert!(png(b"iCCP") && !png(b"IDAT"));
    }
}
