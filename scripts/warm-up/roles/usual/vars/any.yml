usual_package: dpkg
