name: TV Sound Detector
url: https://github.com/OWNER/tv-sound-detector
